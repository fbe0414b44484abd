"""Running one function on Python values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from looppm import ir
from looppm.core.errors import InputError
from looppm.interpreter.encoding import rounding
from looppm.interpreter.machine import Machine
from looppm.interpreter.program import Program, evaluate
from looppm.interpreter.values import (
    NULL,
    Ending,
    Pointer,
    Stop,
    Unknown,
    map_scalars,
    to_python,
)


@dataclass(frozen=True)
class Execution:
    """What one run did."""

    ending: Ending
    """How it ended."""
    result: Any
    """What it returned, or its exit status. Integers are signed, and poison is an `Unknown`."""
    reason: str
    """If it did not return: why, and at which instruction."""
    output: bytes
    """What it printed."""
    counts: dict[ir.Block, int]
    """How often each block of the module was entered."""
    steps: int
    """How many instructions it executed, phis aside."""


def interpret(function: ir.Function, *arguments: Any, step_limit: int = 10_000_000) -> Execution:
    """Run `function`, with the module's globals as they are at the start of the program.

    An argument is a number, a tuple for an aggregate, or a constant such as `ir.Poison`. For a
    pointer give None, `bytes`, or a `bytearray`, which afterwards holds what the function left.
    """
    if function.entry is None:
        raise InputError(f"@{function.name} is only declared, so there is nothing to run")
    if len(arguments) != len(function.arguments):
        count = len(function.arguments)
        raise TypeError(f"@{function.name} takes {count} arguments, not {len(arguments)}")
    program = Program(function.module)
    machine = Machine(program, step_limit)
    values: list[Any] = []
    try:
        values = _values(machine, arguments, function.signature.parameters)
        result = machine.run(program.routines[function.name], values)
        ending, result, reason = Ending.RETURNED, to_python(result, function.signature.result), ""
    except Stop as stop:
        ending, result = stop.ending, stop.value if stop.ending is Ending.EXITED else None
        reason = (
            f"{stop.reason or 'the step limit'}, at `{stop.place}`" if stop.place else stop.reason
        )
    for given, value in zip(arguments, values, strict=False):
        if isinstance(given, bytearray):
            cells = value.target.cells
            given[:] = [c if isinstance(c := cells.get(n), int) else 0 for n in range(len(given))]
    counts = {
        block: machine.counts.get(code.start, 0)
        for name, each in function.module.functions.items()
        for block, code in zip(each.blocks, program.routines[name].blocks, strict=True)
    }
    steps = sum(segment.cost * count for segment, count in machine.counts.items())
    return Execution(ending, result, reason, bytes(machine.output), counts, steps)


def _values(machine: Machine, arguments: Sequence[Any], types: Sequence[ir.Type]) -> list[Any]:
    buffers: dict[int, Pointer] = {}

    def convert(given: Any, type: ir.Type) -> Any:
        if isinstance(given, ir.Constant):
            return evaluate(ir.constant_of(type, given), machine)
        if not isinstance(given, bytes | bytearray) or not isinstance(type, ir.PointerType):
            return from_python(given, type)
        if id(given) not in buffers:
            buffers[id(given)] = machine.allocate(len(given), "an argument", storage="outside")
            machine.write_cells(buffers[id(given)], given)
        return buffers[id(given)]

    return list(map(convert, arguments, types))


def from_python(given: Any, type: ir.Type) -> Any:
    """The machine's form of a Python value of `type`."""

    def scalar(given: Any, type: ir.Type) -> Any:
        if isinstance(given, Unknown | Pointer) or isinstance(type, ir.OpaqueType):
            return given
        if isinstance(type, ir.IntegerType) and isinstance(given, int):
            return given % (1 << type.width)
        if isinstance(type, ir.FloatType) and isinstance(given, int | float):
            return rounding(type)(given)
        if isinstance(type, ir.PointerType) and given is None:
            return NULL
        raise TypeError(f"{given!r} is no value of type {type}")

    return map_scalars(scalar, given, type)

"""A module as the machine runs it: its translated functions, and what its globals hold at first."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple

from looppm import ir
from looppm.core.errors import ContractError
from looppm.interpreter.code import Routine
from looppm.interpreter.computations import Computation, meaning_of
from looppm.interpreter.encoding import codec_of, from_bits, member_offset
from looppm.interpreter.translation import translate
from looppm.interpreter.values import (
    POISON,
    UNDEF,
    MemoryObject,
    build,
)

if TYPE_CHECKING:
    from looppm.interpreter.machine import Machine


class Variable(NamedTuple):
    """A global that is no function. Its `size` is None if only another module knows it."""

    size: int | None
    alignment: int
    initializer: ir.Constant | None
    is_constant: bool
    is_local: bool
    is_alias: bool


class Program:
    """A snapshot of a module. Later edits to the module do not change it."""

    def __init__(self, module: ir.Module, earlier: Program | None = None) -> None:
        """Functions that have not changed since an `earlier` snapshot are not translated again."""
        self.dialect = module.dialect
        self.variables = {name: _variable(each) for name, each in module.globals.items()}
        self.routines: dict[str, Routine] = {}
        self._versions: dict[str, tuple[ir.Function, int]] = {}
        for name, function in module.functions.items():
            is_same = earlier is not None and earlier.is_current(function)
            self._add(function, earlier.routines[name] if earlier and is_same else None)

    def is_current(self, function: ir.Function) -> bool:
        """Whether this has `function` as it is now."""
        return self._versions.get(function.name) == (function, function.version)

    def with_functions(self, functions: Iterable[ir.Function]) -> Program:
        """A snapshot that differs from this one only in having `functions` as they are now."""
        program = copy(self)
        program.routines, program._versions = dict(self.routines), dict(self._versions)
        for function in functions:
            program._add(function, None)
        return program

    def _add(self, function: ir.Function, routine: Routine | None) -> None:
        self.routines[function.name] = routine or translate(function)
        self._versions[function.name] = (function, function.version)


def _variable(value: ir.GlobalValue) -> Variable:
    assert value.parent is not None
    is_local, initializer = value.linkage.is_local, None
    with suppress(ContractError):  # Not every dialect shows what its globals hold.
        initializer = value.initializer
    if not isinstance(value, ir.GlobalVariable):
        return Variable(None, 1, initializer, False, is_local, is_alias=True)
    pointee = value.parent.dialect.pointers.pointee(value)
    is_final = pointee.size is not None
    size = pointee.size if is_final else pointee.dereferenceable or None
    initializer = initializer if is_final or not value.is_constant else None
    return Variable(size, pointee.alignment, initializer, value.is_constant, is_local, False)


def evaluate(constant: ir.Constant, machine: Machine) -> Any:
    """The value of `constant` on `machine`."""
    match constant:
        case ir.IntegerConstant(value=bits) | ir.FloatConstant(bits=bits):
            return from_bits(bits, constant.type, machine)
        case ir.NullConstant(type):
            return build(type, lambda scalar: from_bits(0, scalar, machine))
        case ir.Undef(type) | ir.Poison(type):
            return build(type, lambda _: UNDEF if isinstance(constant, ir.Undef) else POISON)
        case ir.AggregateConstant(members=members):
            return tuple(evaluate(each, machine) for each in members)
        case ir.GlobalValue():
            return machine.address_of(constant.name)
        case ir.ConstantExpression(operands=operands):
            meaning = meaning_of(Computation.of(constant, machine.layout, "a constant expression"))
            return meaning(machine, *(evaluate(each, machine) for each in operands))
    assert isinstance(constant, ir.OpaqueConstant)
    return machine.program.dialect.constant_meaning(constant)


def initialize(target: MemoryObject, constant: ir.Constant, machine: Machine, at: int = 0) -> None:
    """Put `constant` in an object whose other bytes are zero."""
    if isinstance(constant, ir.AggregateConstant) and not isinstance(constant.type, ir.VectorType):
        for index, member in enumerate(constant.members):
            offset = member_offset(constant.type, index, machine.layout)
            initialize(target, member, machine, at + offset)
    elif isinstance(constant, ir.Undef | ir.Poison) and target.high == (
        machine.layout.allocated_size(constant.type)
    ):
        target.blank = UNDEF if isinstance(constant, ir.Undef) else POISON
    elif not isinstance(constant, ir.NullConstant):
        cells = codec_of(constant.type, machine.layout).encode(evaluate(constant, machine))
        target.cells.update(enumerate(cells, at))

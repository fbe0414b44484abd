"""Holding each row of a bridge's tables against the user's interpreter.

A probe takes the place of one function in a copy of the user's module, by their own `lower` and
`replace`. It is run as it is, which tests the row and `lower`; and again after a round trip through
looppm, which tests `lift`.
"""

import copy
import math
from collections.abc import Hashable, Iterator
from itertools import islice, product
from typing import Any

from looppm import ir
from looppm.bridges.bridge import blaming
from looppm.bridges.code import Body, Effect, Operation
from looppm.bridges.dialect import BridgeDialect
from looppm.bridges.lifting import functions_of, lift
from looppm.bridges.lowering import lower
from looppm.checks.bridges.probes import Probe, Probes
from looppm.checks.bridges.running import Interpreter, Outcome, call, edge_values, is_number
from looppm.core.errors import HostError, plural

_MOST_CASES = 200
_ONLY_IN_PROGRAMS = "not checked on its own, only where the module's functions have it"


class Rows:
    """Tries rows. Each method returns what it found, or raises `HostError` for a wrong row."""

    def __init__(self, module: Any, lifted: ir.Module, interpret: Interpreter) -> None:
        assert isinstance(lifted.dialect, BridgeDialect)
        self._vocabulary = lifted.dialect.vocabulary
        self._bridge = self._vocabulary.bridge
        self._probes = Probes(self._vocabulary)
        self._interpret = interpret
        self._lifted = lifted
        self._module = self._bridge.copy(module)
        defined = [each for each in lifted.functions.values() if each.entry is not None]
        # Some interpreters have rules of their own for `main`.
        self._name = min(defined, key=lambda each: (each.name == "main", -len(each.arguments))).name
        self._template = functions_of(self._module, self._bridge)[self._name]

    def operation(self, theirs: Any, opcode: Hashable, meaning: str) -> str:
        """Try one row of `operations`."""
        type = None if theirs is None else self._vocabulary.lift_type(theirs)
        count = 0
        for probe in self._probes.of_row(type, opcode, meaning):
            if not self._install(probe.body):
                return "not checked, since `lower` does not take the signature from the body"
            count += self._try(probe, f"it is said to mean {meaning}, but")
            self._make_round_trip()
            self._try(probe, "`lift` does not undo `lower`: after a round trip,")
        return f"agrees in {plural(count, 'case')}" if count else _ONLY_IN_PROGRAMS

    def effect(self, opcode: Hashable, effect: Effect) -> str:
        """Try one row of `effects`, on an instance that the module has."""
        if effect in (Effect.ANY, Effect.UNIQUE):
            return "promises nothing"
        instances = [each for each in self._opaque_instructions() if each.details.name == opcode]
        if not instances:
            return "not checked, since the module has no such operation"
        sample = next(filter(_is_on_numbers, instances), None)
        if sample is None or effect in (Effect.OUTPUT, Effect.ALLOCATES):
            return _ONLY_IN_PROGRAMS
        types = [each.type for each in sample.operands]
        cases = list(islice(product(*map(edge_values, types)), _MOST_CASES))
        outcomes = []
        for times in (1, 2):
            if not self._install(self._probes.computing(self._operation_of(sample), types, times)):
                return "not checked, since `lower` does not take the signature from the body"
            outcomes.append([self._call(each) for each in cases])
        for case, once, twice in zip(cases, *outcomes, strict=True):
            opening = f"it is said to be {effect.name}, but on {self._shown(case)} it {once}"
            if once.printed or (effect is Effect.PURE and once.trap is not None):
                raise HostError(opening)
            if not once.is_like(twice):
                raise HostError(f"{opening}, and the next time it {twice}")
        return f"agrees in {plural(len(cases), 'case')}"

    def _opaque_instructions(self) -> Iterator[ir.Instruction]:
        for function in self._lifted.functions.values():
            yield from (each for each in function.instructions() if each.opcode == "opaque")

    def _operation_of(self, sample: ir.Instruction) -> Operation:
        details, has_result = sample.details, sample.type != ir.VOID
        results = {"r": self._vocabulary.lower_type(sample.type)} if has_result else {}
        operation = Operation(details.name, results=results, callee=details.callee)
        operation.payload, operation.effect = details.payload, details.effect
        return operation

    def _install(self, body: Body) -> bool:
        """Put `body` in the module, and return whether it got its parameters and result."""
        bridge = self._bridge
        with blaming(bridge, "lower", "a function with just that"):
            new = bridge.lower(self._template, body)
        with blaming(bridge, "replace", "a function with just that"):
            bridge.replace(self._module, functions_of(self._module, bridge)[self._name], new)
        with blaming(bridge, "read", "a function with just that"):
            made = bridge.read(new)
        return _signature(made) == _signature(body)

    def _make_round_trip(self) -> None:
        alone = copy.copy(self._bridge)
        function = functions_of(self._module, self._bridge)[self._name]
        vars(alone)["functions"] = lambda _: {self._name: function}  # The rest would cost time.
        self._install(lower(lift(self._module, alone).functions[self._name]))

    def _try(self, probe: Probe, complaint: str) -> int:
        cases = list(islice(probe.cases(), _MOST_CASES))
        for operands, expected in cases:
            found = self._call((*operands, *probe.answers))
            if found.printed or not _is_value(found.result, expected):
                on = f" on {self._shown(operands)}" if operands else ""
                wanted = self._vocabulary.number_of(expected)
                raise HostError(f"{complaint}{on} your interpreter {found}, not {wanted!r}")
        return len(cases)

    def _call(self, operands: tuple[ir.Constant, ...]) -> Outcome:
        arguments = [self._vocabulary.number_of(each) for each in operands]
        return call(self._interpret, self._module, self._name, arguments)

    def _shown(self, operands: tuple[ir.Constant, ...]) -> str:
        return f"({', '.join(repr(self._vocabulary.number_of(each)) for each in operands)})"


def _signature(body: Body) -> list[Any]:
    return [*body.parameters.values(), body.result]


def _is_on_numbers(instruction: ir.Instruction) -> bool:
    has_one_result = instruction.element_type is None
    return has_one_result and all(is_number(each.type) for each in instruction.operands)


def _is_value(found: Any, expected: ir.Value) -> bool:
    """An interpreter may hold an integer signed or unsigned, but no wider than its type."""
    if isinstance(expected, ir.IntegerConstant):
        return found in (expected.signed, expected.value)
    assert isinstance(expected, ir.FloatConstant)
    if found is None or math.isnan(expected.value):
        return found is not None and math.isnan(found)
    return bool(
        found == expected.value and math.copysign(1, found) == math.copysign(1, expected.value)
    )

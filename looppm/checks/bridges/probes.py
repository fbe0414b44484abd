"""Probes: tiny functions that each show what one row of a bridge's `operations` does.

A probe takes its operands as parameters, so that it relies on no other row but `return`. What it
should yield comes from `looppm.fold`, which is what the passes will believe.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from looppm import fold, ir
from looppm.bridges.code import Block, Body, Constant, Operation
from looppm.bridges.expansion import COMPARISONS
from looppm.bridges.vocabulary import CONVERSIONS, ON_FLOATS, ON_INTEGERS, Vocabulary
from looppm.checks.bridges.running import edge_values, is_number

_EXACTLY = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}


class Probe(NamedTuple):
    """A function, and for some operands the result that is expected, if one is defined."""

    body: Body
    operand_types: Sequence[ir.Type]
    expect: Callable[..., ir.Value | None]
    answers: Sequence[ir.Constant] = ()
    """Further arguments, which are there to be returned and so to show which way it went."""

    def cases(self) -> Iterator[tuple[tuple[ir.Constant, ...], ir.Value]]:
        """Operands, each with the result that they must give."""
        for operands in product(*map(edge_values, self.operand_types)):
            expected = self.expect(*operands)
            if isinstance(expected, ir.IntegerConstant | ir.FloatConstant):
                yield operands, expected


class Probes:
    """Makes the probes for one bridge."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._bridge = vocabulary.bridge
        plain = [each for each in vocabulary.integers if each != ir.BOOLEAN]
        self._plain = next(iter(plain), vocabulary.truth)
        self._answers = [ir.IntegerConstant(self._plain, each) for each in (1, 0)]

    def of_row(self, type: ir.Type | None, opcode: Hashable, meaning: str) -> list[Probe]:
        """None if the row cannot be tried apart from the rest of a program."""
        truth = self._vocabulary.truth
        if not self._vocabulary.has_type(truth) or (type is not None and not is_number(type)):
            return []
        if type is not None and meaning in CONVERSIONS:
            return list(self._conversions(type, opcode, meaning))
        if type is not None and meaning in ON_INTEGERS | ON_FLOATS:
            return [self._arithmetic(type, opcode, meaning)]
        return self._general(type, opcode, meaning)

    def computing(self, operation: Operation, types: Sequence[ir.Type], times: int = 1) -> Body:
        """A function that performs `operation` on its parameters, and returns the last result."""
        parameters, code = self._parameters(types), []
        for time in range(times):
            results = {f"r{time}_{n}": each for n, each in enumerate(operation.results.values())}
            code.append(replace(operation, operands=list(parameters), results=results))
        candidates = results or parameters  # Some IRs have no function without a result.
        returned, result = list(candidates)[:1], next(iter(candidates.values()), None)
        return Body(parameters, result, [Block("start", [*code, self._return(*returned)])])

    def _general(self, type: ir.Type | None, opcode: Hashable, meaning: str) -> list[Probe]:
        truth, (yes, no) = self._vocabulary.truth, self._answers
        types = [each for each in self._vocabulary.typed if is_number(each)]
        types = types if type is None else [type]
        match meaning:
            case "const":
                return [self._constant(opcode, v) for each in types for v in edge_values(each)]
            case "copy":
                return [self._value(opcode, [each], each, lambda a: a) for each in types]
            case "return":
                return [self._returning(opcode, each) for each in types]
            case "select":
                return [self._value(opcode, [truth, t, t], t, _chosen) for t in types]
            case "jump":
                return [self._fork(Operation(opcode, [], {}, ["no"]), [], lambda: no)]
            case "branch":
                branch = Operation(opcode, ["a0"], {}, ["yes", "no"])
                return [self._fork(branch, [type or truth], lambda a: _chosen(a, yes, no))]
            case "switch":
                case = ir.IntegerConstant(self._plain, 2)
                switch = Operation(opcode, ["a0", self._literal(case)], {}, ["no", "yes"])
                return [self._fork(switch, [self._plain], lambda a: yes if a == case else no)]
        return []

    def _arithmetic(self, type: ir.Type, opcode: Hashable, meaning: str) -> Probe:
        if meaning not in COMPARISONS:
            types = [type] if meaning in ("neg", "not", "fneg") else [type, type]
            return self._value(opcode, types, type, partial(self._computed, meaning))
        if self._bridge.compares_in_branches:
            branch = Operation(opcode, ["a0", "a1"], {}, ["yes", "no"])
            return self._fork(branch, [type, type], partial(_compared, meaning, self._plain))
        truth = self._vocabulary.truth
        return self._value(opcode, [type, type], truth, partial(_compared, meaning, truth))

    def _computed(self, meaning: str, *operands: Any) -> ir.Value | None:
        type = operands[0].type
        if meaning == "neg":
            meaning, operands = "sub", (ir.zero_of(type), *operands)
        elif meaning == "not":
            meaning, operands = "xor", (ir.IntegerConstant(type, -1), *operands)
        result: Any = _folded(meaning, type, *operands)
        may_not_wrap = self._bridge.signed_overflow_is_undefined and meaning in _EXACTLY
        if may_not_wrap and self._vocabulary.has_signed_operations(type):
            exact = _EXACTLY[meaning](*(each.signed for each in operands))
            return result if result.signed == exact else None
        return result if isinstance(result, ir.Value) else None

    def _conversions(self, source: Any, opcode: Hashable, meaning: str) -> Iterator[Probe]:
        def converted(target: ir.IntegerType, operand: ir.IntegerConstant) -> ir.Value:
            is_signed = meaning in ("sext", "convert.signed")
            return ir.IntegerConstant(target, operand.signed if is_signed else operand.value)

        for target in self._vocabulary.integers:
            is_fit = (
                target.width < source.width if meaning == "trunc" else target.width > source.width
            )
            if target != source and (is_fit or meaning.startswith("convert")):
                yield self._value(opcode, [source], target, partial(converted, target))

    # The shapes of functions

    def _value(self, opcode: Hashable, types: list[ir.Type], result: ir.Type, expect: Any) -> Probe:
        operation = Operation(opcode, results={"r": self._vocabulary.lower_type(result)})
        return Probe(self.computing(operation, types), types, expect)

    def _constant(self, opcode: Hashable, value: ir.Constant) -> Probe:
        literal = self._literal(value)
        code = [Operation(opcode, [literal], {"r": literal.type}), self._return("r")]
        return Probe(Body({}, literal.type, [Block("start", code)]), [], lambda: value)

    def _returning(self, opcode: Hashable, type: ir.Type) -> Probe:
        parameters, code = self._parameters([type]), [Operation(opcode, ["a0"])]
        body = Body(parameters, parameters["a0"], [Block("start", code)])
        return Probe(body, [type], lambda a: a)

    def _fork(self, ending: Operation, types: list[ir.Type], expect: Any) -> Probe:
        """It returns 1 from the block "yes", and 0 from "no"."""
        parameters = self._parameters([*types, self._plain, self._plain])
        *_, one, zero = parameters
        if self._bridge.form == "arguments":
            ending.arguments = [[] for _ in ending.targets]
        arms = [Block("yes", [self._return(one)]), Block("no", [self._return(zero)])]
        blocks = [Block("start", [ending]), *(b for b in arms if b.label in ending.targets)]
        return Probe(Body(parameters, parameters[one], blocks), types, expect, self._answers)

    def _parameters(self, types: Sequence[ir.Type]) -> dict[str, Any]:
        return {f"a{n}": self._vocabulary.lower_type(each) for n, each in enumerate(types)}

    def _return(self, *operands: str) -> Operation:
        return Operation(self._vocabulary.spelling("return"), list(operands))

    def _literal(self, value: ir.Constant) -> Constant:
        return Constant(self._vocabulary.number_of(value), self._vocabulary.lower_type(value.type))


def _folded(opcode: str, type: ir.Type, *operands: Any, predicate: str = "") -> ir.Constant | None:
    return fold.evaluate(ir.Instruction(opcode, type, operands, predicate=predicate), operands)


def _compared(predicate: str, truth: ir.IntegerType, a: ir.Value, b: ir.Value) -> ir.Value | None:
    opcode = "fcmp" if isinstance(a.type, ir.FloatType) else "icmp"
    answer = _folded(opcode, ir.BOOLEAN, a, b, predicate=predicate)
    return None if answer is None else ir.IntegerConstant(truth, int(answer == ir.TRUE))


def _chosen(condition: ir.IntegerConstant, yes: ir.Value, no: ir.Value) -> ir.Value:
    return yes if condition.value else no

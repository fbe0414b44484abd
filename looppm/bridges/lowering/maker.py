"""Making code that a bridge can express, by appending to a new function.

Invariant: each instruction's `details` hold the bridge's opcode, and its type is one of the
bridge's. An operation that the bridge lacks follows its plan. A choice without `select` becomes a
diamond of blocks, which is easy here, since nothing has been appended after it yet.

A comparison or a negation is at first only a `Test`. A branch can often take that as it is, by
comparing or by swapping its targets. It becomes a 0 or 1 when something needs the value.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from looppm import ir
from looppm.bridges.dialect import BridgeDialect, Opaque
from looppm.bridges.expansion import COMPARISONS, MIRRORED, InexpressibleError, operand_type
from looppm.ir import BOOLEAN, VOID, Block, Instruction, IntegerType, Type, Value
from looppm.ir.types import TOKEN

_TRUE_IF = {"ne": 0, "eq": 1, "sgt": 0, "ugt": 0}
"""Comparisons, each with its second operand, that hold for a condition of 1 but not of 0."""


class Test(NamedTuple):
    """A condition: a comparison by the bridge's `opcode` or, if that is None, one value."""

    type: Type
    opcode: Hashable
    operands: tuple[Value, ...]
    is_negated: bool = False


class LegalFunction:
    """A function under construction, with an estimate of how often each part runs."""

    def __init__(self, original: ir.Function, dialect: BridgeDialect) -> None:
        self.dialect = dialect
        self.vocabulary = dialect.vocabulary
        self.bridge = dialect.vocabulary.bridge
        self.function = ir.Module(dialect).add_function(original.name, original.signature)
        self.frequencies: dict[Block, float] = {}
        self.edge_frequencies: dict[tuple[Block, Block], float] = {}
        self.block: Block
        """The block that is being appended to."""

    def add_block(self, name: str, frequency: float) -> Block:
        """A new, empty block."""
        block = self.function.add_block(name)
        self.frequencies[block] = frequency
        return block

    def spelling(self, meaning: str, type: Type | None = None) -> Hashable:
        """The bridge's opcode, which it must have."""
        opcode = self.vocabulary.spelling(meaning, type)
        if opcode is None:
            raise InexpressibleError(meaning if type is None else f"{meaning} on {type}")
        return opcode

    def append(
        self,
        kind: str,
        opcode: Hashable,
        type: Type,
        operands: Sequence[Any] = (),
        blocks: Sequence[Block] = (),
    ) -> Instruction:
        """Append one of the bridge's operations. `kind` is its meaning."""
        values = list(map(self.value_of, operands))
        if type != VOID and type != TOKEN and not self.vocabulary.has_type(type):
            raise InexpressibleError(f"the type {type}")
        details = opcode if isinstance(opcode, Opaque) else Opaque(opcode)
        return self.block.insert(Instruction(kind, type, values, blocks, details=details))

    # Computing

    def __call__(self, meaning: str, *operands: Any) -> Any:
        """Make one operation, as a recipe's `Maker` does."""
        type, truth = operand_type(meaning, operands), self.vocabulary.truth
        given = [_number(type, each) for each in operands]
        if meaning == "like":
            return given[1]
        if meaning == "negation":
            test = self._as_test(given[0])
            return test._replace(is_negated=not test.is_negated)
        plan = self.dialect.plans.of(meaning, type)
        if plan is not None and plan.recipe is not None:
            return plan.recipe(self, *given)
        if meaning == "select" and self.vocabulary.spelling(meaning, type) is None:
            return self._choose(given[0], self.value_of(given[1]), self.value_of(given[2]))
        opcode = self.spelling(meaning, type)
        if meaning in COMPARISONS and self.bridge.compares_in_branches:
            return Test(truth, opcode, tuple(map(self.value_of, given)))
        if meaning in ("add", "sub") and all(isinstance(e, ir.IntegerConstant) for e in given):
            sign = 1 if meaning == "add" else -1
            return _number(type, given[0].value + sign * given[1].value)
        return self.append(meaning, opcode, truth if meaning in COMPARISONS else type, given)

    def value_of(self, operand: Value | Test) -> Value:
        """`operand`, computed now if it is only a test."""
        if not isinstance(operand, Test):
            return operand
        truth, plans = self.vocabulary.truth, self.dialect.plans
        if operand.opcode is None and not operand.is_negated:
            return operand.operands[0]
        value: Value
        if operand.opcode is None and truth == BOOLEAN and self.vocabulary.spelling("not", truth):
            value = self("not", *operand.operands)
        elif operand.opcode is None and plans.of("xor" if truth == BOOLEAN else "sub", truth):
            value = self("xor" if truth == BOOLEAN else "sub", 1, *operand.operands)
        else:
            value = self._choose(operand, _number(truth, 1), _number(truth, 0))
        return value

    def convert(self, value: Value, type: Type, cast: str) -> Value:
        """`value` as another integer type, by a "zext", "sext" or "trunc" if the widths differ."""
        if value.type == type:
            return value
        steps = None
        if isinstance(value.type, IntegerType) and isinstance(type, IntegerType):
            steps = self.dialect.plans.conversions(value.type, type, cast)
            if steps is None and self.dialect.plans.can_mirror(value.type, type, cast):
                return self._mirrored_extension(value, value.type.width, type, cast)
        if steps is None:
            raise InexpressibleError(f"a conversion from {value.type} to {type}")
        for opcode, step in steps:
            value = self.append("convert", opcode, step, [value])
        return value

    def _mirrored_extension(self, value: Value, width: int, type: Type, cast: str) -> Value:
        """Flipping the top bit turns a signed number into an unsigned one, a constant apart."""
        top = 1 << width - 1
        extended = self.convert(self("add", value, top), type, MIRRORED[cast])
        result: Value = self("add", extended, top if cast == "zext" else -top)
        return result

    # Branching

    def jump(self, target: Block) -> None:
        """End the block with a jump."""
        self.append("jump", self.spelling("jump"), VOID, blocks=[target])
        self.edge_frequencies[self.block, target] = self.frequencies[self.block]

    def branch(self, condition: Value | Test, yes: Block, no: Block, likelihood: float) -> None:
        """End the block with a branch, which goes to `yes` with that `likelihood`."""
        test = self._as_test(condition)
        if test.opcode is None and self.bridge.compares_in_branches:
            nonzero = self._as_comparison(test.operands[0])
            test = nonzero._replace(is_negated=nonzero.is_negated != test.is_negated)
        opcode = self.spelling("branch", test.type) if test.opcode is None else test.opcode
        self.append(
            "branch", opcode, VOID, test.operands, [no, yes] if test.is_negated else [yes, no]
        )
        frequency = self.frequencies[self.block]
        self.edge_frequencies[self.block, yes] = frequency * likelihood
        self.edge_frequencies[self.block, no] = frequency * (1 - likelihood)

    def _as_comparison(self, condition: Value) -> Test:
        """The cheapest comparison that tells 1 from 0."""
        plans = {each: self.dialect.plans.of(each, condition.type) for each in _TRUE_IF}
        prices = {predicate: plan.cost for predicate, plan in plans.items() if plan}
        predicate = min(prices, key=prices.__getitem__, default="ne")
        return self._as_test(self(predicate, condition, _TRUE_IF[predicate]))

    def _as_test(self, condition: Value | Test) -> Test:
        return (
            condition if isinstance(condition, Test) else Test(condition.type, None, (condition,))
        )

    def _choose(self, condition: Value | Test, if_true: Value, if_false: Value) -> Value:
        frequency = self.frequencies[self.block]
        arm, join = self.add_block("then", frequency / 2), self.add_block("chosen", frequency)
        self.branch(condition, arm, join, 0.5)
        fork, self.block = self.block, arm
        self.jump(join)
        self.block = join
        return join.insert(Instruction("phi", if_true.type, [if_true, if_false], [arm, fork]))


def _number(type: Type, operand: Any) -> Any:
    if isinstance(operand, int) and isinstance(type, IntegerType):
        return ir.IntegerConstant(type, operand)
    if isinstance(operand, float) and isinstance(type, ir.FloatType):
        return ir.FloatConstant(type, operand)
    return operand

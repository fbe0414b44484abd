"""Plans: the shortest way to make each operation from those that a bridge has, and what it costs.

Passes ask for the costs, and lowering follows the plans, so the two cannot disagree.

Algorithm: an operation that the bridge has costs one. Try every recipe with a maker that only adds
up costs, and keep a recipe if it is shorter than the best so far. Repeat until nothing improves. A
recipe is always dearer than its ingredients, so no plan leads back to itself.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from looppm import ir
from looppm.bridges import recipes
from looppm.bridges.recipes import Recipe
from looppm.bridges.vocabulary import FLOAT_COMPARISONS, INTEGER_COMPARISONS, Vocabulary
from looppm.ir import BOOLEAN, FloatType, IntegerType, PointerType, Type, opcodes

COMPARISONS = INTEGER_COMPARISONS | FLOAT_COMPARISONS
LOGIC = {
    **dict.fromkeys(("and", "mul", "umin", "smax"), "both"),
    **dict.fromkeys(("or", "umax", "smin"), "either"),
    **dict.fromkeys(("xor", "add", "sub", "ne"), "differ"),
}
"""What the arithmetic of single bits is, as logic."""

MIRRORED = {"zext": "sext", "sext": "zext"}
"""Each extension can be made from the other, with an addition before and one after."""

_BRANCHING = 3
"""A choice without `select` takes a branch, a copy and a jump."""
_TYPICAL = {"icmp": "slt", "icmp.unsigned": "ult", "icmp.equality": "ne", "fcmp": "olt"}
_TYPICAL["getelementptr"] = "offset"
_ALWAYS_THERE = frozenset(
    {"phi", "br", "ret", "unreachable", "freeze", "opaque", "result", "check"}
)


class InexpressibleError(Exception):
    """The bridge has no way to make some operation."""


class Plan(NamedTuple):
    """`recipe` is None if the bridge has the operation itself."""

    cost: int
    recipe: Recipe | None = None


class Plans:
    """The plans for one bridge."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._plans: dict[tuple[str, Type], Plan] = {}
        while self._improve():
            pass

    def of(self, meaning: str, type: Type) -> Plan | None:
        """How to make `meaning` on operands of `type`, if that can be done."""
        if self.vocabulary.spelling(meaning, type) is not None:
            return Plan(1)
        return Plan(_BRANCHING) if meaning == "select" else self._plans.get((meaning, type))

    def carrier(self, type: Type) -> Type:
        """The bridge's type that holds values of `type`, which a pass may have made up."""
        vocabulary = self.vocabulary
        if vocabulary.has_type(type):
            return type
        if type == BOOLEAN:
            return vocabulary.truth
        if isinstance(type, IntegerType):
            return next((each for each in vocabulary.integers if each.width == type.width), type)
        return (vocabulary.address or type) if isinstance(type, PointerType) else type

    def conversions(self, source: IntegerType, target: IntegerType, cast: str) -> list[Any] | None:
        """The opcodes, each with the type it yields, that make a "zext", "sext" or "trunc"."""
        if source == target:
            return []
        if (direct := self._conversion(source, target, cast)) is not None:
            return [(direct, target)]
        for twin in self.vocabulary.integers:
            first = self._conversion(source, twin, cast) if twin.width == source.width else None
            if first is not None and (second := self._conversion(twin, target, cast)) is not None:
                return [(first, twin), (second, target)]
        return None

    def can_mirror(self, source: IntegerType, target: IntegerType, cast: str) -> bool:
        """Whether the extension `cast` can be made from the other one."""
        can_add = self.of("add", source) and self.of("add", target)
        return bool(can_add and self.conversions(source, target, MIRRORED.get(cast, cast)))

    def cost(self, opcode: str, type: Type, usual: int) -> int | None:
        """What `Dialect.cost` asks. `usual` is the answer for a machine that has the operation."""
        if opcode in _ALWAYS_THERE:
            return usual
        if opcode == "constant":
            return usual if self.vocabulary.bridge.has_immediates else usual + 1
        if opcode in opcodes.CASTS:
            return self._cost_of_cast(opcode, type)
        meaning, carrier = _TYPICAL.get(opcode, opcode), self.carrier(type)
        if type == BOOLEAN and self.vocabulary.spelling(meaning, type) is None:
            meaning = LOGIC.get(meaning, meaning if meaning == "select" else "")
        elif meaning == "offset" and self.vocabulary.address:
            meaning = "add"
        if (plan := self.of(meaning, carrier)) is None:
            return None
        is_branching = type == BOOLEAN and self.vocabulary.bridge.compares_in_branches
        return usual + plan.cost - 1 + (2 * _BRANCHING if is_branching else 0)

    def _cost_of_cast(self, cast: str, type: Type) -> int | None:
        source = self.carrier(type)
        if type == BOOLEAN:
            return _BRANCHING
        if isinstance(type, PointerType) or cast == "inttoptr":
            return 0 if cast == "bitcast" or self.vocabulary.address else None
        if not isinstance(source, IntegerType):
            return None
        others = [each for each in self.vocabulary.integers if each != source and each.width > 1]
        indirect = [each for each in others if not self.conversions(source, each, cast)]
        if not others or not all(self.can_mirror(source, each, cast) for each in indirect):
            return None
        return 3 if indirect else 1

    def _conversion(self, source: IntegerType, target: IntegerType, cast: str) -> Any:
        if target.width > source.width:
            meanings = [cast, "convert.signed" if cast == "sext" else "convert.unsigned"]
        else:
            meanings = ["convert.signed", "convert.unsigned"]
            meanings += ["trunc"] if target.width < source.width else []
        spellings = (self.vocabulary.spelling(meaning, source) for meaning in meanings)
        return next((each for each in spellings if each is not None), None)

    # Finding the plans

    def _improve(self) -> bool:
        has_improved = False
        for meaning, type, recipe in self._candidates():
            best, cost = self.of(meaning, type), _Estimator(self).cost_of(meaning, type, recipe)
            if cost is not None and (best is None or (best.recipe and cost < best.cost)):
                self._plans[meaning, type], has_improved = Plan(cost, recipe), True
        return has_improved

    def _candidates(self) -> Iterator[tuple[str, Type, Recipe]]:
        tables: list[tuple[Type, dict[str, list[Recipe]]]]
        tables = [(self.vocabulary.truth, recipes.ON_CONDITIONS)]
        for type in self.vocabulary.typed:
            if isinstance(type, FloatType):
                tables.append((type, recipes.ON_FLOATS))
            elif type != BOOLEAN:
                is_integer = isinstance(type, IntegerType)
                tables.append((type, recipes.ON_INTEGERS if is_integer else recipes.ON_POINTERS))
        for type, table in tables:
            yield from ((meaning, type, each) for meaning in table for each in table[meaning])


def operand_type(meaning: str, operands: Sequence[Any]) -> Type:
    """The type that an operation is looked up under: for a `select`, that of the two choices."""
    choices = operands[1:] if meaning == "select" else operands
    type: Type = next(each.type for each in choices if not isinstance(each, int | float))
    return type


class _Estimator:
    """A maker that makes nothing, and adds up what it would cost."""

    def __init__(self, plans: Plans) -> None:
        self._plans = plans
        self._total = 0

    def cost_of(self, meaning: str, type: Type, recipe: Recipe) -> int | None:
        operand = ir.IntegerConstant(type, 1) if isinstance(type, IntegerType) else ir.Undef(type)
        try:
            recipe(self, *[operand] * (1 if meaning in ("neg", "not", "fneg") else 2))
        except InexpressibleError:
            return None
        return self._total + 1

    def __call__(self, meaning: str, *operands: Any) -> Any:
        type = operand_type(meaning, operands)
        if meaning not in ("like", "negation"):  # A branch negates by swapping its targets.
            plan = self._plans.of(meaning, type)
            if plan is None:
                raise InexpressibleError
            self._total += plan.cost
        return ir.Undef(self._plans.vocabulary.truth if meaning in COMPARISONS else type)

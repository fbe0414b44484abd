"""The ranges of a band's loops, computed once before it, so that `rebuilding` can count them.

New loops count from zero in an *index*: 64 bits, or 32 in an IR that has no more. A variable of C's
`int` then needs no care about overflow, and scalar evolution can still read the result, as the next
restructuring pass must.
"""

from dataclasses import dataclass
from functools import partial, reduce

from looppm.analyses import CountedLoop, InductionVariable, costs
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.scalar_evolution import Bounds, Expression, ScalarEvolution, given_positive
from looppm.ir import (
    Builder,
    Dialect,
    Instruction,
    IntegerConstant,
    IntegerType,
    Value,
    is_well_defined,
)
from looppm.loops import Expander, advance, resize
from looppm.passes.nest.bands import Band, Guard

_OPERATIONS = ("add", "sub", "mul", "icmp", "icmp.unsigned", "icmp.equality", "smin", "umin")


def index_type(band: Band) -> IntegerType:
    """The type that the new loops of `band` count in."""
    return IntegerType(64 if band.outermost.function.dialect.layout.has_integers_of(64) else 32)


@dataclass(frozen=True)
class ExpandedVariable:
    """An induction variable whose step has been computed. That is an index."""

    phi: Instruction
    step: Value
    is_exact: bool
    """Neither the variable nor its distance from the start can wrap around, read as signed."""

    def value_in(self, iteration: Value, start: Value, builder: Builder) -> Value:
        """Compute it from the number of the iteration."""
        flags, type = ["nsw"] if self.is_exact else [], self.phi.type
        value, index = iteration, self.step.type
        assert isinstance(index, IntegerType)
        if self.step != IntegerConstant(index, 1):
            value = builder.binary("mul", value, self.step, flags=flags)
        if not isinstance(type, IntegerType):
            return advance(builder, start, value)
        if start != IntegerConstant(type, 0):
            start = resize(builder, start, index, is_signed=True)
            value = builder.binary("add", value, start, flags=flags)
        if type != index:
            value = builder.cast("trunc", value, type, self.phi.name)
            value.flags = frozenset(flags)
        return value


@dataclass(frozen=True)
class Range:
    """The iterations of one loop. `trips` is an index, and right only if the band is entered."""

    trips: Value
    is_signed: bool
    variables: list[ExpandedVariable]


def obstacle_to_ranges(band: Band, evolution: ScalarEvolution) -> str | None:
    """Say why `Ranges` cannot be made for `band`, or return None."""
    dialect, index = band.outermost.function.dialect, index_type(band)
    if lacking := [each for each in _OPERATIONS if not costs.can_make(dialect, each, index)]:
        return f"the new loops need {lacking[0]} on {index}, which this IR lacks"
    expander = Expander(evolution, band.outermost.preheader.terminator)
    needed = []
    for level in band.levels:
        widest = max((each.step_type.width for each in level.variables), default=0)
        is_too_long = evolution.algebra.bounds(level.trips).high >= 1 << index.width
        if is_too_long or widest > index.width or not dialect.layout.has_integers_of(index.width):
            return f"loop {level.loop.name} cannot be counted in {index.width} bits"
        if not all(_can_convert(each.step_type, index, dialect) for each in level.variables):
            return f"the variables of loop {level.loop.name} cannot be converted to {index}"
        for amount in (level.trips, *(each.step for each in level.variables)):
            if reason := expander.obstacle(amount, index):
                return reason
    for phi, final in _final_values(band.levels[0], evolution).items():
        if final is None:
            return f"{phi.operands[0]!r} is used after loop {band.outermost.name}"
        needed.append(final)
    return next(filter(None, map(expander.obstacle, needed)), None)


def _can_convert(type: IntegerType, index: IntegerType, dialect: Dialect) -> bool:
    casts = (("sext", type), ("trunc", index))
    return type == index or all(costs.can_make(dialect, *each) for each in casts)


class Ranges:
    """Computes the ranges at the end of the preheader. This edits code, but no edge.

    Afterward the only values that leave the band are those that its outermost loop carries.
    """

    def __init__(self, band: Band, evolution: ScalarEvolution) -> None:
        self._evolution, self._preheader = evolution, band.outermost.preheader
        self._builder = Builder(self._preheader.terminator)
        self.index = index_type(band)
        self._signed = Bounds.of_type(self.index.width, is_signed=True)
        tested = evolution.backedge_count(band.outermost).tested
        self._expander = Expander(evolution, self._preheader.terminator, tested)
        self.of = {level: self._range(level) for level in band.levels}
        distinct = {level.trips: level for level in band.levels if not level.is_rotated}.values()
        tests = [*map(self._is_not_empty, distinct), *map(self._hoisted, band.guards)]
        self.is_entered = self._conjunction([test for test in tests if test is not None])
        """Whether the band has any point; None if it always has."""
        for phi, final in _final_values(band.levels[0], evolution).items():
            assert final is not None
            phi.replace_with(self._expander.expand(final, phi.type))

    def _range(self, level: CountedLoop) -> Range:
        trips = given_positive(level.trips)
        variables = [self._expanded(each, level) for each in level.variables]
        return Range(self._expander.expand(trips, self.index), self._is_signed(trips), variables)

    def _expanded(self, variable: InductionVariable, level: CountedLoop) -> ExpandedVariable:
        algebra, expand = self._evolution.algebra, self._expander.expand
        step = algebra.extend(variable.step, is_signed=True)
        exact = self._evolution.exact(variable.value, is_signed=True)
        recurrence = exact.affine(level.loop) if exact else None
        most_steps = algebra.bounds(level.trips).high - 1
        is_near = most_steps <= self._signed.high and self._is_signed(step * most_steps)
        is_exact = recurrence is not None and recurrence.step == step and is_near
        return ExpandedVariable(variable.value, expand(step, self.index), is_exact)

    def _is_not_empty(self, level: CountedLoop) -> Value | None:
        if self._evolution.is_not_negative(level.trips - 1, self._preheader):
            return None
        if self._is_signed(trips := given_positive(level.trips)):
            return self._builder.icmp("sgt", self._expander.expand(trips, self.index), 0)
        return self._builder.icmp("ne", self._expander.expand(level.trips, self.index), 0)

    def _hoisted(self, guard: Guard) -> Value:
        # What an earlier guard has hoisted must stay above that guard's test.
        for instruction in guard.computation:
            if instruction.block is not self._preheader:
                instruction.move_before(self._preheader.terminator)
        condition = guard.branch.operands[0]
        if not is_well_defined(condition):  # An empty outer loop would not have looked at it.
            condition = self._builder.freeze(condition)
        return condition if guard.outcome else self._builder.binary("xor", condition, 1)

    def _conjunction(self, tests: list[Value]) -> Value | None:
        return reduce(partial(self._builder.binary, "and"), tests) if tests else None

    def _is_signed(self, exact: Expression) -> bool:
        return self._evolution.algebra.bounds(exact).is_within(self._signed)


def _final_values(
    level: CountedLoop, evolution: ScalarEvolution
) -> dict[Instruction, Expression | None]:
    """What each phi of the exit yields, unless that is invariant or a carried value."""
    results = set(map(level.result_of, level.carried))
    return {
        phi: evolution.exit_value(value, level.loop, level.exiting)
        for phi in level.exit.phis
        if (value := phi.operands[0]) not in results and not is_invariant(value, level.loop)
    }

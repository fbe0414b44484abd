"""How many times one test lets a loop go on before it makes it leave.

The test must be run in every iteration. Branching on poison is undefined behavior, so its operands
are not poison there, and their exact expressions hold. Counts are exact integers too, so no formula
here can overflow; finding machine integers to compute one in is the expander's problem.

- With constants only, `congruences` has the answer, wrap-around included.
- `left != right` ends when their difference is zero modulo the width.
- An ordering ends when its slack turns negative, provided the variable does not wrap first.
- If none of these applies, `simulation` may still get there by running the loop.
"""

from typing import NamedTuple

from looppm.analyses.loop_facts import inner_retreating_edges
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution.algebra import Algebra, Bounds
from looppm.analyses.scalar_evolution.atoms import Extension, Extremum, Iteration
from looppm.analyses.scalar_evolution.conditions import Comparison, Conditions
from looppm.analyses.scalar_evolution.congruences import first_iteration_where
from looppm.analyses.scalar_evolution.expression import Expression
from looppm.analyses.scalar_evolution.reader import Reader
from looppm.analyses.scalar_evolution.simulation import simulated_count
from looppm.ir import IntegerConstant, Value
from looppm.ir.predicates import inverse


class ExitCount(NamedTuple):
    """How often a loop takes its back edge if one test is the only way out."""

    exact: Expression | None = None
    maximum: int | None = None
    is_endless: bool = False
    """The test is known never to end the loop."""


def given_positive(count: Expression) -> Expression:
    """`count`, given that it is positive: then max(0, n) is n."""
    if isinstance(count.atom, Extremum) and count.atom.is_maximum:
        first, second = count.atom.operands
        for bound, rest in ((first, second), (second, first)):
            if bound.constant == 0:
                return rest
    return count


class ExitSolver:
    """Counts for the tests of one loop."""

    def __init__(
        self, loop: Loop, reader: Reader, algebra: Algebra, conditions: Conditions
    ) -> None:
        self._loop = loop
        self._reader = reader
        self._algebra = algebra
        self._conditions = conditions

    def count(self, condition: Value, outcome: bool) -> ExitCount:
        """How many iterations in a row, from the first, give `condition` this `outcome`."""
        if isinstance(condition, IntegerConstant):
            is_endless = bool(condition.value) == outcome
            return ExitCount(is_endless=True) if is_endless else ExitCount(Expression.number(0), 0)
        staying = self._conditions.comparison(condition, outcome)
        count = ExitCount() if staying is None else self._while(staying)
        if count.exact is not None or count.is_endless:
            return count
        number = simulated_count(condition, outcome, self._loop)
        return count if number is None else ExitCount(Expression.number(number), number)

    def _while(self, staying: Comparison) -> ExitCount:
        if self._read(staying, staying.left, None).is_invariant_in(self._loop):
            staying = staying.swapped()
        if (count := self._with_constants(staying)) is not None:
            return count
        if staying.predicate == "ne":
            return self._until_equal(staying)
        if staying.predicate == "eq":
            return self._while_equal(staying)
        return self._while_ordered(staying)

    def _exactly(self, count: Expression) -> ExitCount:
        """A count that is known."""
        return ExitCount(count, max(0, self._algebra.bounds(count).high))

    def _with_constants(self, staying: Comparison) -> ExitCount | None:
        predicate, left, right, _ = staying
        variable, bound = self._read(staying, left, None), self._read(staying, right, None)
        if isinstance(narrow := variable.atom, Extension) and _is_within(bound, narrow):
            # C compares a char or a short only after extending it. Both extensions keep the
            # unsigned order, and after a zero extension the signed order is the same as that.
            variable = narrow.operand
            if staying.is_signed and not narrow.is_signed:
                predicate = "u" + predicate[1:]
        elif predicate in ("eq", "ne"):
            variable, bound = self._conditions.difference(staying, None), Expression(None)
        recurrence = variable.affine(self._loop)
        if recurrence is None:
            return None
        start, step, limit = recurrence.start.constant, recurrence.step.constant, bound.constant
        if start is None or step is None or limit is None:
            return None
        count = first_iteration_where(inverse(predicate), start, step, limit, variable.width or 0)
        return (
            ExitCount(is_endless=True) if count is None else self._exactly(Expression.number(count))
        )

    def _while_equal(self, staying: Comparison) -> ExitCount:
        """A difference that moves cannot be zero twice in a row."""
        gap = self._conditions.difference(staying, None).affine(self._loop)
        return ExitCount(maximum=1) if gap and gap.step.constant else ExitCount()

    def _until_equal(self, staying: Comparison) -> ExitCount:
        for is_signed in (True, False):
            gap = self._conditions.difference(staying, is_signed).affine(self._loop)
            if gap and (step := gap.step.constant) in (1, -1):
                distance = gap.start * -(step or 0)
                if self._conditions.is_not_negative(distance, self._loop.header):
                    return self._exactly(distance)
        gap = self._conditions.difference(staying, None).affine(self._loop)
        step = gap.step.constant if gap else None
        if gap is None or not step:
            return ExitCount()
        # Solve start + step * i = 0. Only the odd part of the step can be inverted.
        width, zeros = gap.start.width or 0, (step & -step).bit_length() - 1
        if any(n % (1 << zeros) for n in gap.start.terms.values()):
            return self._until_equal_without_wrapping(staying)
        reduced = Expression(width - zeros, ((p, n >> zeros) for p, n in gap.start.terms.items()))
        solution = reduced.truncated(width - zeros) * -pow(step >> zeros, -1, 1 << (width - zeros))
        return self._exactly(self._algebra.extend(solution, False))

    def _until_equal_without_wrapping(self, staying: Comparison) -> ExitCount:
        """A variable that cannot wrap must hit its bound, if nothing else can end the loop."""
        loop = self._loop
        is_only_way_out = len(loop.exit_edges) == 1 and not any(inner_retreating_edges(loop))
        if not is_only_way_out or not _is_whole_test(staying, loop):
            return ExitCount()
        if any(each.effects.may_stop for block in loop.blocks for each in block):
            return ExitCount()
        for is_signed in (True, False):
            gap = self._conditions.difference(staying, is_signed).affine(loop)
            if gap and (step := gap.step.constant):
                distance = gap.start * (-1 if step > 0 else 1)
                return self._exactly(self._algebra.quotient(distance, Expression.number(abs(step))))
        return ExitCount()

    def _while_ordered(self, staying: Comparison) -> ExitCount:
        slack = self._conditions.slack(staying)
        if (count := self._until_negative(slack)) is not None:
            return self._exactly(count)
        variable = self._read(staying, staying.left, staying.is_signed)
        bound = self._read(staying, staying.right, staying.is_signed)
        direction = 1 if staying.predicate[1] == "l" else -1
        is_exact = bound.is_invariant_in(self._loop)
        if not is_exact:
            allowed = Bounds.of_type(self._reader.width_of(staying.left) or 0, staying.is_signed)
            low, high = self._algebra.bounds(bound)
            furthest = min(high, allowed.high) if direction > 0 else max(low, allowed.low)
            bound = Expression.number(furthest)
        is_strict = staying.predicate.endswith("t")
        last = bound - direction if is_strict else bound
        unwrapped = variable if variable.affine(self._loop) else self._unwrapped(staying, last)
        count = unwrapped and self._until_negative((last - unwrapped) * direction)
        if count is None:
            return ExitCount()
        return self._exactly(count)._replace(exact=count if is_exact else None)

    def _unwrapped(self, staying: Comparison, last: Expression) -> Expression | None:
        """The left side as an exact recurrence, if a step from the `last` value allowed is safe."""
        bits = self._read(staying, staying.left, None).affine(self._loop)
        step = bits.step.constant if bits else None
        if bits is None or not step:
            return None
        allowed = Bounds.of_type(bits.start.width or 0, staying.is_signed)
        room = -(last + step) + allowed.high if step > 0 else last + step - allowed.low
        # One step from a value that is strictly before another cannot pass that other.
        is_tight = staying.predicate[1:] == {1: "lt", -1: "gt"}.get(step)
        if not is_tight and not self._conditions.is_not_negative(room, self._loop.header):
            return None
        start = self._conditions.extend(bits.start, staying.is_signed, self._loop.header)
        return start + Expression.of_atom(Iteration(self._loop)) * step

    def _until_negative(self, slack: Expression) -> Expression | None:
        recurrence = slack.affine(self._loop)
        if recurrence is None or (recurrence.step.constant or 0) >= 0:
            return None
        distance, stride = recurrence.start + 1, -recurrence.step
        if not self._conditions.is_not_negative(distance, self._loop.header):
            if self._conditions.is_not_negative(-distance, self._loop.header):
                return Expression.number(0)
            distance = self._algebra.extremum(True, distance, Expression.number(0))
        return self._algebra.quotient(distance + stride - 1, stride)

    def _read(self, staying: Comparison, operand: Value, signedness: bool | None) -> Expression:
        return self._reader.read_operand(staying.user, operand, signedness)


def _is_within(bound: Expression, narrow: Extension) -> bool:
    """Whether `bound` is a constant that the same extension can yield."""
    low, high = Bounds.of_type(narrow.operand.width or 0, narrow.is_signed)
    return bound.constant is not None and low <= bound.constant <= high


def _is_whole_test(staying: Comparison, loop: Loop) -> bool:
    return bool(loop.exiting_blocks[0].terminator.operands == (staying.user,))

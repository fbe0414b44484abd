"""Induction variables: integers and addresses that are `start + step * iteration` in a loop.

That equation is about bits, so it holds even if the variable wraps around. Whether it also holds
for the numbers that the bits stand for is a separate question, which `may_wrap` answers.
"""

from dataclasses import dataclass, field

from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import Bounds, Expression, Iteration, ScalarEvolution
from looppm.ir import Instruction, IntegerType


@dataclass(frozen=True, eq=False)
class InductionVariable:
    """An integer or address that gains the same step in each iteration of `loop`."""

    value: Instruction
    """A phi of the header, or something computed from those, such as `i + 1` or `&a[i]`."""
    loop: Loop
    """The loop in which it steps."""
    start: Expression
    """What it is in the first iteration."""
    step: Expression
    """What it gains, in bytes for an address. `step.constant` is a signed number, or None."""
    _evolution: ScalarEvolution = field(repr=False)

    @property
    def is_basic(self) -> bool:
        """Whether it is a phi of the header. The others are called derived."""
        return self.value.is_phi and self.value.block is self.loop.header

    @property
    def step_type(self) -> IntegerType:
        """The integer type in which to compute its step, also if it is an address."""
        assert self.step.width is not None
        return IntegerType(self.step.width)

    def at(self, iteration: Expression | int) -> Expression:
        """What it is in an `iteration`, counted from 0. An expression for that must be exact."""
        if isinstance(iteration, Expression):
            iteration = iteration.truncated(self.step_type.width)
        return self.start + self.step * iteration

    def may_wrap(self, *, is_signed: bool) -> bool:
        """False if it is certain to stay in the range of its type, unless it is poison."""
        if self._exact_recurrence(is_signed) is not None:
            return False
        unwrapped = self.without_wrapping(is_signed=is_signed)
        low, high = Bounds.of_type(self.step_type.width, is_signed)
        margins = unwrapped - low, -unwrapped + high
        return not all(self._evolution.is_not_negative(each, self.value.block) for each in margins)

    def without_wrapping(self, *, is_signed: bool) -> Expression:
        """The exact integer that it would be in each iteration if its type had no limits."""
        if (exact := self._exact_recurrence(is_signed)) is not None:
            return exact
        step = self._evolution.algebra.extend(self.step, is_signed=True)
        return self._exact_start(is_signed) + step * Expression.of_atom(Iteration(self.loop))

    def _exact_recurrence(self, is_signed: bool) -> Expression | None:
        exact = self._evolution.exact(self.value, is_signed=is_signed)
        return exact if exact and exact.affine(self.loop) else None

    def _exact_start(self, is_signed: bool) -> Expression:
        """The value that enters a phi may have flags, and so tell more than its bits do."""
        if self.is_basic and self.loop.preheader is not None:
            entering = self.value.value_from(self.loop.preheader)
            if (exact := self._evolution.exact(entering, is_signed=is_signed)) is not None:
                return exact
        return self._evolution.algebra.extend(self.start, is_signed)

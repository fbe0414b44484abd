"""Counted loops: those that Fortran could write, whose trip count is known when they start.

Such a loop has one exit. Its test is at the top, as clang leaves it, or at the bottom, after
rotation. Other loops may still have exit tests that compare an induction variable with a bound.
"""

from dataclasses import dataclass

from looppm.analyses.induction.variables import InductionVariable
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import Expression
from looppm.ir import Block, Instruction, IntegerType, Value
from looppm.ir.predicates import inverse, swapped


@dataclass(frozen=True, eq=False)
class ExitTest:
    """A branch that each iteration reaches, and that stays while `variable predicate bound`."""

    branch: Instruction
    """The branch that may leave the loop."""
    comparison: Instruction
    """Its condition, an icmp, which may have other users."""
    variable: InductionVariable
    """The operand that steps: a phi, its increment, or something else derived from it."""
    bound_index: int
    """Which operand of the comparison is the other one."""
    backedge_count: Expression | None
    """How often the test lets the loop go on. None if unknown, as when it may wrap first."""

    @property
    def predicate(self) -> str:
        """What keeps the loop going, whichever way round the operands and targets are written."""
        written = self.comparison.predicate
        if_true = written if self.bound_index == 1 else swapped(written)
        return if_true if self.branch.blocks[0] in self.variable.loop.blocks else inverse(if_true)

    @property
    def bound(self) -> Value | None:
        """What the variable is compared with, or None if that is computed inside the loop."""
        bound = self.comparison.operands[self.bound_index]
        return bound if is_invariant(bound, self.variable.loop) else None


@dataclass(frozen=True, eq=False)
class CountedLoop:
    """A loop in simplified form, with one exit and a trip count that is known when it starts."""

    loop: Loop
    """The loop that is described."""
    exiting: Block
    """The block with the exit test: the header or the latch."""
    exit: Block
    """The block after the loop."""
    trips: Expression
    """How often its body runs, exactly. A header that tests at the top runs once more."""
    trips_type: IntegerType
    """An integer type that is wide enough to give `trips`, or fewer, to `set_trip_count`."""
    test: ExitTest | None
    """Its exit test, if that is a single comparison of an induction variable."""
    variables: list[InductionVariable]
    """The phis of the header that are induction variables."""
    carried: list[Instruction]
    """The other phis of the header."""

    @property
    def is_rotated(self) -> bool:
        """Whether its test is at the bottom, so that its body runs at least once."""
        return self.exiting is self.loop.latch

    def start_of(self, phi: Instruction) -> Value:
        """What a phi of the header is in the first iteration."""
        return phi.value_from(self.loop.preheader)

    def next_of(self, phi: Instruction) -> Value:
        """What an iteration hands on to a phi of the header."""
        return phi.value_from(self.loop.latch)

    def result_of(self, phi: Instruction) -> Value:
        """The value that holds what the last iteration handed on, when the loop is left."""
        return self.next_of(phi) if self.is_rotated else phi

    def last_value(self, variable: InductionVariable) -> Expression:
        """What `variable` is when the body runs for the last time, if it runs at all."""
        return variable.at(self.trips - 1)

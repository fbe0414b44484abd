"""What passes reach as `standard.induction`. It is a view of scalar evolution, with no state."""

from typing import NamedTuple

from looppm.analyses.induction.counted_loops import CountedLoop, ExitTest
from looppm.analyses.induction.reductions import Reduction, find_reduction
from looppm.analyses.induction.reordering import obstacle_to_reordering
from looppm.analyses.induction.variables import InductionVariable
from looppm.analyses.loop_facts import is_invariant
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.scalar_evolution import Expression, Extension, ScalarEvolution
from looppm.ir import Block, Instruction, IntegerType, Value


class TurningPoint(NamedTuple):
    """Where a comparison changes its answer, which it does only once."""

    iteration: Expression
    """The first iteration with the other answer, exactly. It may be 0, or past the loop's end."""
    outcome_before: bool
    """The answer in all earlier iterations."""


class Induction:
    """The induction variables, exit tests and reductions of a function's loops.

    Each answer describes the code as it is when you ask. After an edit, ask again.
    """

    def __init__(self, evolution: ScalarEvolution) -> None:
        self._evolution = evolution

    def variables(self, loop: Loop) -> list[InductionVariable]:
        """The basic induction variables: the phis of the header that gain a fixed step, even 0."""
        return [each for phi in loop.header.phis if (each := self.variable(phi, loop))]

    def variable(self, value: Value, loop: Loop) -> InductionVariable | None:
        """`value` as a basic or derived induction variable of `loop`, or None if it is neither."""
        if not isinstance(value, Instruction) or is_invariant(value, loop):
            return None
        bits = self._evolution.of(value)
        if bits is None or (recurrence := bits.affine(loop)) is None:
            return None
        variable = InductionVariable(value, loop, *recurrence, self._evolution)
        return variable if variable.step.constant != 0 or variable.is_basic else None

    def carried(self, loop: Loop) -> list[Instruction]:
        """The phis of the header that are not induction variables."""
        return [phi for phi in loop.header.phis if self.variable(phi, loop) is None]

    def reductions(self, loop: Loop) -> list[Reduction]:
        """The carried values that are reductions."""
        return [each for phi in self.carried(loop) if (each := self.reduction(phi, loop))]

    def reduction(self, phi: Instruction, loop: Loop) -> Reduction | None:
        """A phi of the header as a reduction, or None. A count that nothing reads is one too."""
        return find_reduction(phi, loop) if phi.is_phi and phi.block is loop.header else None

    def exit_tests(self, loop: Loop) -> list[ExitTest]:
        """The exits that each iteration tests by comparing an induction variable, in order."""
        return [test for block in loop.exiting_blocks if (test := self._exit_test(block, loop))]

    def counted(self, loop: Loop) -> CountedLoop | None:
        """`loop` as a counted loop, or None if there is an `obstacle_to_counting` it."""
        if self.obstacle_to_counting(loop):
            return None
        ((exiting, exit),) = loop.exit_edges
        count = self._evolution.backedge_count(loop).exact
        assert count is not None
        trips = self._one_more(count, loop) if exiting is loop.latch else count
        type, test = self._type_for(count, loop), self._exit_test(exiting, loop)
        return CountedLoop(
            loop, exiting, exit, trips, type, test, self.variables(loop), self.carried(loop)
        )

    def obstacle_to_counting(self, loop: Loop) -> str | None:
        """Say why `loop` is not a counted loop, or return None."""
        if not loop.is_simplified:
            return f"loop {loop.name} lacks a preheader, a single latch or an exit of its own"
        if len(loop.exit_edges) != 1:
            return f"loop {loop.name} does not have exactly one exit"
        if loop.exiting_blocks[0] not in (loop.header, loop.latch):
            return f"loop {loop.name} has its exit test in the middle"
        if loop.exiting_blocks[0].terminator.opcode != "br":
            return f"loop {loop.name} is not left by a two-way branch"
        if self._evolution.backedge_count(loop).exact is None:
            return f"the trip count of loop {loop.name} is not known when it starts"
        return None

    def obstacle_to_reordering(self, loop: Loop) -> str | None:
        """Say why the iterations of `loop` must keep their order, or return None.

        It does not look at memory: ask `Dependences` too. A new order voids the flags of
        the `reductions`.
        """
        if counted := self.counted(loop):
            return obstacle_to_reordering(counted, self._evolution)
        return self.obstacle_to_counting(loop)

    def turning_point(self, condition: Value, loop: Loop) -> TurningPoint | None:
        """When a test in `loop` such as `i < m` changes its answer, or None if that is unknown.

        It must be an ordering whose sides do not wrap, and approach each other by a constant step.
        """
        if is_invariant(condition, loop):
            return None
        algebra = self._evolution.algebra
        for outcome in (True, False):
            slack = self._evolution.slack(condition, outcome)
            recurrence = slack.affine(loop) if slack else None
            if recurrence and (step := recurrence.step.constant) and step < 0:
                distance = algebra.extremum(True, recurrence.start - step, Expression.number(0))
                return TurningPoint(algebra.quotient(distance, -recurrence.step), outcome)
        return None

    def _exit_test(self, exiting: Block, loop: Loop) -> ExitTest | None:
        branch, dominates = exiting.terminator, self._evolution.domtree.dominates
        if branch.opcode != "br" or exiting not in loop.own_blocks:
            return None
        comparison = branch.operands[0]
        if not isinstance(comparison, Instruction) or comparison.opcode != "icmp":
            return None
        if not all(dominates(exiting, latch) for latch in loop.latches):
            return None
        left, right = comparison.operands
        for operand, bound_index in ((left, 1), (right, 0)):
            if variable := self.variable(operand, loop):
                count = self._evolution.backedge_count(loop).exits[exiting].exact
                return ExitTest(branch, comparison, variable, bound_index, count)
        return None

    def _type_for(self, count: Expression, loop: Loop) -> IntegerType:
        """The narrowest of i32, i64, i128 and so on that holds the back-edge count."""
        most = self._evolution.backedge_count(loop).maximum
        if most is None:
            most = self._evolution.algebra.bounds(count).high
        width = 32
        while width < most.bit_length():
            width *= 2
        return IntegerType(width)

    def _one_more(self, count: Expression, loop: Loop) -> Expression:
        """A loop that ends at `++i == n` has the count `n - 1`, which wraps unless n is guarded."""
        if isinstance(count.atom, Extension) and not count.atom.is_signed:
            trips = self._evolution.algebra.extend(count.atom.operand + 1, is_signed=False)
            if self._evolution.is_not_negative(trips - 1, loop.preheader):
                return trips
        return count + 1

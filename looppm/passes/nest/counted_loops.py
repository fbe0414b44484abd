"""Counted loops: those that Fortran could write, whose trip count is known when they start.

Such a loop has one exit test. It is at the top, as clang leaves it, or at the bottom, after
rotation. Each phi of its header is either an *induction variable*, which gains the same step in
every iteration, or *carries* some other value from one iteration to the next.
"""

from dataclasses import dataclass

from looppm.analyses import Loop
from looppm.analyses.loop_facts import obstacle_to_reshaping
from looppm.analyses.scalar_evolution import Expression, ScalarEvolution
from looppm.analyses.scalar_evolution.atoms import Extension
from looppm.ir import Block, Instruction, Value


@dataclass(frozen=True, eq=False)
class CountedLoop:
    """A loop in simplified form, with what scalar evolution knows about it."""

    loop: Loop
    exiting: Block
    exit: Block
    trips: Expression
    """How often its body runs. The header of a loop that tests at the top runs once more."""
    steps: dict[Instruction, Expression]
    """The step of each induction variable."""
    carried: list[Instruction]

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


def as_counted(loop: Loop, evolution: ScalarEvolution) -> CountedLoop | str:
    """Describe `loop`, or say why it is not a counted loop."""
    if reason := obstacle_to_reshaping(loop):
        return reason
    if not loop.is_simplified or not loop.forest.can_redirect_edge(loop.latch, loop.header):
        return f"loop {loop.name} lacks a preheader, a single plain latch or an exit of its own"
    if len(loop.exit_edges) != 1:
        return f"loop {loop.name} does not have exactly one exit"
    ((exiting, exit),) = loop.exit_edges
    if exiting not in (loop.header, loop.latch):
        return f"loop {loop.name} has its exit test in the middle"
    if (count := evolution.backedge_count(loop).exact) is None:
        return f"the trip count of loop {loop.name} is not known when it starts"
    if value := _unclosed_value(loop):
        return f"{value} is used after loop {loop.name}, and no phi can carry its type"
    steps, carried = {}, []
    for phi in loop.header.phis:
        if (bits := evolution.of(phi)) and (recurrence := bits.affine(loop)):
            steps[phi] = recurrence.step
        else:
            carried.append(phi)
    trips = _one_more(count, loop, evolution) if exiting is loop.latch else count
    return CountedLoop(loop, exiting, exit, trips, steps, carried)


def _unclosed_value(loop: Loop) -> Instruction | None:
    """A token that is used outside `loop`. Any other value leaves through a phi of the exit."""
    can_be_in_phi = loop.function.dialect.can_be_in_phi
    values: list[Instruction] = [each for block in loop.blocks for each in block]
    for value in values:
        if not can_be_in_phi(value.type) and any(u.block not in loop.blocks for u in value.users):
            return value
    return None


def _one_more(count: Expression, loop: Loop, evolution: ScalarEvolution) -> Expression:
    """A loop that ends at `++i == n` has the count `n - 1`, which wraps unless a guard tests n."""
    if isinstance(count.atom, Extension) and not count.atom.is_signed:
        trips = evolution.algebra.extend(count.atom.operand + 1, is_signed=False)
        if evolution.is_not_negative(trips - 1, loop.preheader):
            return trips
    return count + 1

"""Bands: perfectly nested counted loops, whose iterations are the points of a rectangle.

    for i                        <- a band of two loops
      if (0 < m)                 <- a guard, as rotation leaves it
        for j
          for k: ...             <- the body, which may hold anything
          c[i][j] = sum

Between two loops of a band there is no work, only what prepares the inner loop: computations that
may be repeated at every point, and invariant guards. So the points can be visited in any order that
the dependences allow. `rebuilding` does that.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from looppm.analyses import CountedLoop, Loop
from looppm.analyses.dependence import Assumptions, Dependence, Dependences, Direction, Exhausted
from looppm.analyses.finishing import obstacle_to_finishing
from looppm.analyses.loop_facts import instructions_in, obstacle_to_reshaping
from looppm.core.remarks import Declined
from looppm.ir import PURE, Block, Instruction, Value
from looppm.loops.standard import StandardAnalyses
from looppm.passes.nest.carried_values import obstacle_to_reassociating

MOST_LOOPS = 10
MOST_ACCESSES = 128
"""Each pair of accesses is tested, at each level."""


@dataclass(frozen=True)
class Guard:
    """A branch that leads to the next loop if its condition has `outcome`, and else around it."""

    branch: Instruction
    outcome: bool
    computation: list[Instruction]
    """What has to leave the band with the condition, operands first."""


@dataclass(frozen=True)
class Band:
    """Some loops, outermost first, and the guards between them."""

    levels: list[CountedLoop]
    guards: list[Guard] = field(default_factory=list)

    @property
    def outermost(self) -> Loop:
        """The loop that holds it all."""
        return self.levels[0].loop

    def prefix(self, count: int) -> "Band":
        """The band of its first `count` loops. The others become part of the body."""
        body = self.levels[count - 1].loop.blocks
        return Band(self.levels[:count], [g for g in self.guards if g.branch.block not in body])


def as_rebuildable(loop: Loop, standard: StandardAnalyses) -> CountedLoop:
    """Describe `loop` as a counted loop whose edges may be rearranged, or decline."""
    Declined.raise_if(obstacle_to_reshaping(loop) or standard.induction.obstacle_to_counting(loop))
    if not loop.forest.can_redirect_edge(loop.latch, loop.header):
        raise Declined(f"the back edge of loop {loop.name} cannot be redirected")
    can_be_in_phi = loop.function.dialect.can_be_in_phi
    for value in instructions_in(loop):
        if not can_be_in_phi(value.type) and any(u.block not in loop.blocks for u in value.users):
            raise Declined(f"{value} is used after loop {loop.name}, and no phi can carry its type")
    counted = standard.induction.counted(loop)
    assert counted is not None
    return counted


def as_level(loop: Loop, standard: StandardAnalyses) -> CountedLoop:
    """Describe `loop` as a level of a band, or decline.

    A loop that tests at the top runs its header once more to leave, and that run is no point.
    """
    level = as_rebuildable(loop, standard)
    if not level.is_rotated and any(each.effects.is_observable for each in loop.header):
        raise Declined(
            f"the header of loop {loop.name} has an effect, and runs once more than its body"
        )
    return level


def longest_band(loop: Loop, standard: StandardAnalyses) -> Band:
    """The band that starts at `loop`. Declines unless it has two loops or more."""
    band = _extended(Band([as_level(loop, standard)]), standard)
    with suppress(Declined):  # The loop that does not fit is part of the body.
        while len(band.levels) < MOST_LOOPS:
            band = _extended(band, standard)
    return band


def dependences_of(
    band: Band, standard: StandardAnalyses, assumptions: Assumptions | None
) -> list[Dependence]:
    """What limits the order of the points. Declines if they must keep the order they have."""
    evolution, outermost = standard.scalar_evolution, band.outermost
    Declined.raise_if(obstacle_to_finishing(outermost, evolution))
    for instruction in instructions_in(outermost):
        if instruction.effects.is_convergent or instruction.opcode == "alloca":
            raise Declined(f"its {instruction.opcode_text} {instruction!r} must keep its place")
    analysis = Dependences(evolution, standard.aliasing)
    if len(analysis.accesses(outermost)) > MOST_ACCESSES:
        raise Declined(f"it accesses memory in more than {MOST_ACCESSES} places")
    found = all_dependences(analysis, outermost, assumptions)
    innermost = band.levels[-1].loop
    stray = next((each for each in found if innermost not in each.loops), None)
    if stray:
        raise Declined(f"{stray} reaches outside loop {innermost.name}")
    return found


def all_dependences(
    analysis: Dependences, loop: Loop, assumptions: Assumptions | None = None
) -> list[Dependence]:
    """Those in `loop`. Declines once the budget for the nest runs out: the rest are unknown."""
    found = []
    for dependence in analysis.in_loop(loop, assumptions):
        if dependence.exhausted is Exhausted.NEST:
            raise Declined(str(Exhausted.NEST))
        found.append(dependence)
    return found


def is_reversed(dependence: Dependence, order: list[int]) -> bool:
    """Whether its destination could run before its source, with the levels in this `order`."""
    for direction in (dependence.directions[level] for level in order):
        if Direction.GREATER in direction:
            return True
        if direction is Direction.LESS:
            break
    return False


def _extended(band: Band, standard: StandardAnalyses) -> Band:
    outer = band.levels[-1]
    if (count := len(outer.loop.children)) != 1:
        raise Declined(
            f"loop {outer.loop.name} has {count or 'no'} inner loops, and needs exactly one"
        )
    inner = as_level(outer.loop.children[0], standard)
    for level in (outer, inner):
        amounts = (level.trips, *(each.step for each in level.variables))
        if not all(each.is_invariant_in(band.outermost) for each in amounts):
            raise Declined(
                f"the range of loop {level.loop.name} changes within loop {band.outermost.name}"
            )
    guards = list(band.guards)
    for block in _blocks_between(outer.loop):
        if reason := _work_in(block, inner.loop, standard):
            raise Declined(f"the nest is not perfect: {reason}")
        if len(block.successors) != 1 and block is not outer.exiting:
            if (guard := _as_guard(block.terminator, inner.loop, band.outermost, standard)) is None:
                raise Declined(
                    f"the nest is not perfect: {block!r} branches outside loop {inner.loop.name}"
                )
            guards.append(guard)
    if freeze := _repeated_freeze(outer.loop, guards):
        raise Declined(
            f"the freeze {freeze!r} is outside loop {inner.loop.name}, and cannot be repeated"
        )
    levels = [*band.levels, inner]
    Declined.raise_if(obstacle_to_reassociating(levels, standard))
    return Band(levels, guards)


def _blocks_between(outer: Loop) -> Iterator[Block]:
    return (block for block in outer.blocks if block in outer.own_blocks)


def _work_in(block: Block, inner: Loop, standard: StandardAnalyses) -> str | None:
    """Code after the inner loop will see unfinished results, so it must be unable to trap."""
    is_before = standard.domtree.dominates(block, inner.header)
    for each in block:
        effects = each.effects
        is_repeatable = is_before and not effects.is_observable and not effects.is_pinned
        is_total = effects == PURE and each.details is None  # An attribute may forbid poison.
        if not (is_total or is_repeatable or each.opcode in ("phi", "br")):
            return f"the {each.opcode_text} in {block!r} is outside loop {inner.name}"
    return None


def _repeated_freeze(outer: Loop, guards: list[Guard]) -> Instruction | None:
    """It might choose another value at each point. One that leaves with a guard runs just once."""
    hoisted = {each for guard in guards for each in guard.computation}
    staying = (each for block in _blocks_between(outer) for each in block if each not in hoisted)
    return next((each for each in staying if each.opcode == "freeze"), None)


def _as_guard(
    branch: Instruction, inner: Loop, outermost: Loop, standard: StandardAnalyses
) -> Guard | None:
    dominates = standard.domtree.dominates
    leads_in = [
        dominates(target, inner.header) and list(target.predecessors) == [branch.block]
        for target in branch.blocks
    ]
    if leads_in.count(True) != 1:
        return None
    computation = _invariant_computation(branch.operands[0], outermost)
    return None if computation is None else Guard(branch, leads_in[0], computation)


def _invariant_computation(value: Value, loop: Loop) -> list[Instruction] | None:
    """The instructions of `loop` that `value` needs, if all of them could be hoisted."""
    needed, found = {value}, []
    for instruction in reversed(list(instructions_in(loop))):
        if instruction in needed:
            if instruction.effects != PURE:
                return None
            needed.update(instruction.operands)
            found.append(instruction)
    return found[::-1]

"""Splitting a counted loop in two at an iteration, which keeps the order of all that it does.

A copy runs first, with a new trip count. The original takes its phis over from there, and keeps
its exit test. If that is at the top, either part may be empty, and the header runs twice where
they meet. A rotated loop cannot be empty, so a second copy takes the runs in which one would be.
"""

from dataclasses import replace

from looppm.analyses import CountedLoop, Loop, loop_facts
from looppm.analyses.scalar_evolution import Expression
from looppm.core.errors import ContractError
from looppm.ir import Block, Builder, Function
from looppm.loops.cloning import LoopCopy, clone_loop, version_loop
from looppm.loops.lcssa import close_values
from looppm.loops.obstacles import obstacle_to_cloning, obstacle_to_copying
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.transforms.expander import Expander
from looppm.transforms.induction import set_trip_count


def obstacle_to_splitting(
    loop: Loop, iteration: Expression, standard: StandardAnalyses
) -> str | None:
    """Say what stops `split_iterations`, or return None."""
    counted = standard.induction.counted(loop)
    if counted is None:
        return standard.induction.obstacle_to_counting(loop)
    if loop_facts.is_convergent(loop):
        return "the loop cooperates with other threads"
    if not counted.is_rotated and any(
        each.effects.is_observable for each in loop.header if not each.is_terminator
    ):
        return "its header has an effect, and would run once more"
    expander = Expander(standard.scalar_evolution, loop.preheader.terminator)
    return (
        obstacle_to_copying(loop)
        or obstacle_to_cloning(loop)
        or expander.obstacle(counted.trips)
        or expander.obstacle(_trips_before(iteration, counted, standard))
    )


def split_iterations(
    loop: Loop,
    iteration: Expression,
    standard: StandardAnalyses,
    updater: LoopUpdater | None = None,
) -> LoopCopy[Function, Block]:
    """Let a copy of a counted loop run the iterations before `iteration`, and `loop` the rest.

    `iteration` is exact, invariant and not negative, and may be past the end. A rotated loop gets
    another copy, whose blocks end in `.whole`, for the runs in which either part would be empty.
    """
    if reason := obstacle_to_splitting(loop, iteration, standard):
        raise ContractError(
            f"cannot split loop {loop.name}: {reason}. Ask obstacle_to_splitting first."
        )
    counted = standard.induction.counted(loop)
    assert counted is not None
    expand = Expander(standard.scalar_evolution, loop.preheader.terminator).expand
    first_trips = expand(_trips_before(iteration, counted, standard), counted.trips_type)
    if counted.is_rotated:
        trips, builder = expand(counted.trips, counted.trips_type), Builder(loop.preheader)
        is_none, is_all = builder.icmp("eq", first_trips, 0), builder.icmp("eq", first_trips, trips)
        is_whole = builder.binary("or", is_none, is_all, "is.whole")
        version_loop(loop, is_whole, standard, updater, suffix=".whole")

    first = clone_loop(loop, standard, updater, suffix=".first")
    results = [counted.result_of(phi) for phi in loop.header.phis]
    for phi, result in zip(loop.header.phis, results, strict=True):
        phi.set_value_from(loop.preheader, first.copies.get(result, result))
    close_values([first.copies[each] for each in results if each in first.copies], standard)
    set_trip_count(_copy_of(counted, first), first_trips)
    return first


def _trips_before(
    iteration: Expression, counted: CountedLoop, standard: StandardAnalyses
) -> Expression:
    return standard.scalar_evolution.algebra.extremum(False, iteration, counted.trips)


def _copy_of(counted: CountedLoop, copy: LoopCopy[Function, Block]) -> CountedLoop:
    """The shape of `copy`. Counting it anew could fail, if the guards that helped are now afar."""
    ((exiting, exit),), phis = copy.loop.exit_edges, list(copy.loop.header.phis)
    return replace(
        counted, loop=copy.loop, exiting=exiting, exit=exit, test=None, variables=[], carried=phis
    )

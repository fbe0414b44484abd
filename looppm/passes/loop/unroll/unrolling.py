"""The ways to unroll. Each makes a `Chain` of copies, and then removes the tests it can.

All the gain comes from knowing how the exit tests turn out, and there are three ways to know:

- `unroll_completely`: a test is sure to leave in the last copy, so the back edge goes.
- `unroll_by`: the count modulo the factor is known, so only one copy's test can leave.
- `unroll_with_remainder`: the chain is entered only while a whole round is still to come.

A test may be anywhere in the loop. If it is at the top, the last copy ends there.
"""

from collections.abc import Mapping
from typing import NamedTuple

from looppm.analyses import Loop, loop_facts
from looppm.analyses.scalar_evolution import ExitCount
from looppm.ir import VOID, Block, Builder, Instruction, Value, edges
from looppm.loops import obstacle_to_copying
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.passes.loop.unroll.chain import Chain

Tests = Mapping[Block, ExitCount]
"""Exiting blocks that run once in every iteration, each with how often it lets the loop go on."""


class Bound(NamedTuple):
    """How long a loop runs at most. `for (i = 0; i < 4; i++)` has 5 trips until it is rotated."""

    test: Block
    trips: int
    """How often the code from the header to `test` runs."""
    iterations: int
    """How often the whole body runs: once less, unless `test` is the latch."""


def obstacle_to_unrolling(loop: Loop, standard: StandardAnalyses) -> str | None:
    """Say why copies of `loop` cannot be chained, or return None."""
    return _obstacle_to_chaining(loop, standard) or obstacle_to_copying(loop)


def obstacle_to_unrolling_completely(
    loop: Loop, tests: Tests, standard: StandardAnalyses
) -> str | None:
    """Like `obstacle_to_unrolling`, but straight code can be had where new loops cannot."""
    if not loop_facts.obstacle_to_reshaping(loop):
        return obstacle_to_unrolling(loop, standard)
    decided = [
        test for test, count in tests.items() if count.exact and count.exact.constant is not None
    ]
    reason: str | None = (
        _obstacle_to_chaining(loop, standard)
        or loop.function.dialect.structure.obstacle_to_flattening(
            loop.header, loop.exit_edges, decided
        )
        or standard.host.obstacle_to_copying(loop.function, list(loop.blocks))
    )
    return reason


def _obstacle_to_chaining(loop: Loop, standard: StandardAnalyses) -> str | None:
    if loop.preheader is None or loop.latch is None or loop.preheader.terminator.opcode != "br":
        return "it lacks a preheader or a single latch"
    if any(each not in standard.domtree for block in loop.blocks for each in block.predecessors):
        return "unreachable code branches into it"
    if any(source not in loop.own_blocks for source in _fixed_exiting_blocks(loop)):
        return "the copies of an inner loop would have to share an exit, such as a landing pad"
    return None


def obstacle_to_splitting(loop: Loop) -> str | None:
    """Say why some iterations may not run in a copy before or after the loop, or return None."""
    if loop_facts.is_convergent(loop):
        return "it holds a convergent operation, which threads must reach together"
    if _fixed_exiting_blocks(loop):
        return "it would have to share an exit, such as a landing pad, with its copy"
    return None


def _fixed_exiting_blocks(loop: Loop) -> list[Block]:
    return [edge[0] for edge in loop.exit_edges if not loop.forest.can_redirect_edge(*edge)]


def counted_tests(loop: Loop, standard: StandardAnalyses) -> Tests:
    """The exit tests that scalar evolution can count, or at least bound."""
    return {
        block: count
        for block, count in standard.scalar_evolution.backedge_count(loop).exits.items()
        if block in loop.own_blocks and count.maximum is not None
    }


def bound_of(loop: Loop, tests: Tests) -> Bound | None:
    """The tightest bound that one of `tests` puts on `loop`."""
    bounds = (
        Bound(test, count.maximum + 1, count.maximum + 1 if test is loop.latch else count.maximum)
        for test, count in tests.items()
        if count.maximum is not None
    )
    return min(bounds, key=lambda bound: (bound.trips, bound.iterations), default=None)


def leaving_copy(count: ExitCount, factor: int) -> int | None:
    """The only one of `factor` copies in which a test can leave, if that is known."""
    if count.exact is None or any(n % factor for atoms, n in count.exact.terms.items() if atoms):
        return None
    return count.exact.constant_term % factor


def unroll_completely(
    loop: Loop, trips: int, tests: Tests, standard: StandardAnalyses, updater: LoopUpdater | None
) -> None:
    """Replace `loop` by `trips` copies, in the last of which one of `tests` must leave."""
    loop.function.dialect.structure.unmark(loop.header)
    chain = Chain(loop, standard)
    chain.extend(trips)
    chain.leave_from_last_link()
    # Nothing will reach this block, so the hints of the loop vanish with it.
    chain.add_latch()
    for test, count in tests.items():
        exact = count.exact and count.exact.constant
        for index in range(trips):
            if index in (exact, count.maximum):
                chain.settle(test, index, stays=False)
            elif exact is not None:
                chain.settle(test, index, stays=True)
    chain.finish(updater)


def unroll_by(loop: Loop, factor: int, tests: Tests, standard: StandardAnalyses) -> list[Loop]:
    """Make `loop` do `factor` iterations in each round. Return it, if it is still a loop."""
    chain = Chain(loop, standard)
    chain.extend(factor)
    for test, count in tests.items():
        leaving = leaving_copy(count, factor)
        for index in range(factor):
            if leaving is not None and index != leaving:
                chain.settle(test, index, stays=True)
    return chain.finish()


def unroll_with_remainder(
    loop: Loop, factor: int, test: Block, rounds: Value, standard: StandardAnalyses
) -> list[Loop]:
    """Run `rounds` rounds of `factor` iterations without `test`, and then a copy of the loop.

    `test` must stay in all those iterations. The one in which it leaves is always the remainder's,
    so no trip count is needed, which might not fit its type. Return the two loops.
    """
    chain = Chain(loop, standard)
    preheader, header = loop.preheader, loop.header
    remainder = chain.copy(".epil")[header]
    chain.extend(factor)
    latch = chain.add_latch()
    for phi, value in zip(remainder.phis, edges.values_along(latch, header), strict=True):
        phi.set_value_from(latch, value)
    left = Builder(header).phi(rounds.type, [(rounds, preheader)], "rounds")
    left.set_value_from(latch, Builder(latch.terminator).binary("sub", left, 1, "rounds.next"))
    for count, source in left.incoming:
        _branch_on_nonzero(source, count, header, remainder)
    for index in range(factor):
        chain.settle(test, index, stays=True)
    return chain.finish()


def _branch_on_nonzero(block: Block, count: Value, nonzero: Block, zero: Block) -> None:
    more = Builder(block.terminator).icmp("ne", count, 0, "more")
    edges.replace_terminator(block, Instruction("br", VOID, [more], [nonzero, zero]))

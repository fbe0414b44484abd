"""The rewrite that all unrolling shares: chain copies of a loop, one for each iteration.

    header ... latch -> header.1 ... latch.1 -> header.2 ... latch.2
       ^--------------------------------------------------------'

The chain means the same as the loop whatever the trip count, since each copy keeps its exit tests.
All the gain comes from knowing how those tests turn out, and there are three ways to know:

- `unroll_completely`: a test is sure to leave in the last copy, so the back edge goes.
- `unroll_by`: the count modulo the factor is known, so only one copy's test can leave.
- `unroll_with_remainder`: the chain is entered only while a whole round is still to come.

The original blocks are the first link, so the loop keeps its header and its identity. The analyses
hear of the result once, when it is finished.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from looppm.analyses import Loop
from looppm.analyses.orders import depth_first_search
from looppm.analyses.scalar_evolution.exit_counts import Count
from looppm.ir import (
    VOID,
    Block,
    Builder,
    Instruction,
    IntegerConstant,
    IntegerType,
    Poison,
    Value,
    cleanup,
    cloning,
    edges,
)
from looppm.loops.cloning import obstacle_to_copying
from looppm.loops.splitting import name_of
from looppm.loops.standard import StandardAnalyses
from looppm.loops.synchronize import restore_canonical_form, synchronize
from looppm.loops.updater import LoopUpdater
from looppm.passes.simplification import simplify_blocks

Tests = Mapping[Block, Count]
"""Exiting blocks that run once in every iteration, each with how often it lets the loop go on."""


def obstacle_to_unrolling(loop: Loop, standard: StandardAnalyses) -> str | None:
    """Say what stops the functions of this module, or return None."""
    if loop.preheader is None or loop.latch is None or loop.preheader.terminator.opcode != "br":
        return "it lacks a preheader or a single latch"
    if any(each not in standard.domtree for block in loop.blocks for each in block.predecessors):
        return "unreachable code branches into it"
    return obstacle_to_copying(loop)


def counted_tests(loop: Loop, standard: StandardAnalyses) -> Tests:
    """The exit tests that scalar evolution can count, or at least bound."""
    return {
        block: count
        for block, count in standard.scalar_evolution.backedge_count(loop).exits.items()
        if block in loop.own_blocks and count.maximum is not None
    }


def most_trips(tests: Tests) -> int | None:
    """How often the header can run at most. The code after the last test runs once less."""
    return min((n.maximum + 1 for n in tests.values() if n.maximum is not None), default=None)


def leaving_copy(count: Count, factor: int) -> int | None:
    """The only one of `factor` copies in which a test can leave, if that is known."""
    if count.exact is None or any(n % factor for atoms, n in count.exact.terms.items() if atoms):
        return None
    return count.exact.terms.get((), 0) % factor


def unroll_completely(
    loop: Loop, tests: Tests, standard: StandardAnalyses, updater: LoopUpdater | None = None
) -> None:
    """Replace `loop` by as many copies as `tests` let it run."""
    trips = most_trips(tests)
    assert trips is not None
    chain = _Chain(loop, standard)
    chain.extend(trips)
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
    chain = _Chain(loop, standard)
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
    chain = _Chain(loop, standard)
    preheader, header = loop.preheader, loop.header
    remainder = chain.copy(".epil")[header]
    chain.extend(factor)
    latch = chain.add_latch()
    for phi, value in zip(remainder.phis, edges.values_along(latch, header), strict=True):
        phi.set_value_from(latch, value)
    assert isinstance(rounds.type, IntegerType)
    left = Builder(header).phi(rounds.type, [(rounds, preheader)], "rounds")
    one = IntegerConstant(rounds.type, 1)
    left.set_value_from(latch, Builder(latch.terminator).binary("sub", left, one, "rounds.next"))
    for count, source in left.incoming:
        _branch_on_nonzero(source, count, header, remainder)
    for index in range(factor):
        chain.settle(test, index, stays=True)
    return chain.finish()


def _branch_on_nonzero(block: Block, count: Value, nonzero: Block, zero: Block) -> None:
    assert isinstance(count.type, IntegerType)
    more = Builder(block.terminator).icmp("ne", count, IntegerConstant(count.type, 0), "more")
    edges.replace_terminator(block, Instruction("br", VOID, [more], [nonzero, zero]))


class _Chain:
    """A loop while it is being unrolled, when the analyses still describe the original."""

    def __init__(self, loop: Loop, standard: StandardAnalyses) -> None:
        self._standard = standard
        self._nest = loop.preorder()
        self._preheader, self._header, self._latch = loop.preheader, loop.header, loop.latch
        self._originals: dict[Block, None] = dict.fromkeys(loop.blocks)
        self._links: list[Mapping[Any, Any]] = [{block: block for block in self._originals}]
        self._blocks = dict(self._originals)
        self._headers = {each.header: each for each in self._nest}
        """The original of each loop that is being made, by its header."""
        self._place = self._latch.next
        """The block that new ones are put before."""
        forget_final_values(self._originals)

    def copy(self, suffix: str) -> dict[Any, Any]:
        """A copy of the loop that is no link of the chain, and follows those that are to come."""
        copies = self._copy(suffix)
        self._place = copies[self._header]
        return copies

    def extend(self, length: int) -> None:
        """Make the chain `length` links long."""
        header, latch = self._header, self._latch
        passed_on = carried = edges.values_along(latch, header)
        for index in range(1, length):
            copies = self._copy(f".{index}")
            # A link has one way in, so its phis are just what the link before it passes on.
            for phi, value in zip(header.phis, carried, strict=True):
                copies[phi].replace_with(value)
                copies[phi] = value
            carried = [copies.get(value, value) for value in passed_on]
            self._links.append(copies)
        headers = [link[header] for link in self._links]
        latches = [link[latch] for link in self._links]
        for source, own, following in zip(latches, headers, [*headers[1:], header], strict=True):
            source.terminator.replace_block(own, following)
        for phi, value in zip(header.phis, carried, strict=True):
            phi.remove_incoming(latch)
            phi.set_value_from(latches[-1], value)
        header.function.dialect.note_rerouted(latches[:-1], latches[-1])

    def add_latch(self) -> Block:
        """Put a block on the back edge, and give it the hints of the loop."""
        last, function = self._links[-1][self._latch], self._header.function
        name = f"{name_of(self._standard, self._header)}.backedge"
        latch = edges.insert_block(name, [last], self._header)
        function.place_block(latch, before=last.next)
        function.dialect.note_rerouted([last], latch)
        self._blocks[latch] = None
        return latch

    def settle(self, test: Block, index: int, *, stays: bool) -> None:
        """Decide how the copy of an exit test in the link at `index` turns out."""
        block = self._links[index][test]
        target = next(each for each in block.successors if (each in self._blocks) == stays)
        cleanup.jump_instead(block, target)

    def finish(self, updater: LoopUpdater | None = None) -> list[Loop]:
        """Tidy up and tell the analyses. Return what became of the loop and its whole copies."""
        standard = self._standard
        tidy(self._preheader, self._blocks)
        edited = [each for each in (self._preheader, *self._originals) if not each.is_erased]
        for added in synchronize(standard, edited, updater, remove_unreachable=True).added:
            if added.header in self._headers:
                added.marks.update(self._headers[added.header].marks)
        # Tidying did not know where the inner loops end, so it may have reopened them.
        restore_canonical_form([each for each in self._nest if not each.is_deleted], standard)
        headers = [header for header, loop in self._headers.items() if loop is self._nest[0]]
        found = zip(headers, map(standard.loops.loop_of, headers), strict=True)
        return [loop for header, loop in found if loop is not None and loop.header is header]

    def _copy(self, suffix: str) -> dict[Any, Any]:
        copies = cloning.copy_blocks(self._originals, suffix, before=self._place)
        self._blocks |= {copies[block]: None for block in self._originals}
        self._headers |= {copies[each.header]: each for each in self._nest}
        return copies


def forget_final_values(blocks: Iterable[Block]) -> None:
    """Keep a debugger from taking one copy's values for those that the loop ended with."""
    instructions = [instruction for block in blocks for instruction in block]
    inside = {record for each in instructions for record in each.debug_records}
    for instruction in instructions:
        for record in instruction.mentions:
            if record not in inside:
                record.replace_operand(instruction, Poison(instruction.type))


def tidy(entry: Block, blocks: Iterable[Block]) -> None:
    """Simplify `blocks`, which are entered from `entry` alone. This changes edges.

    They are visited in the order they run, so one sweep carries constants through every copy.
    """
    region = dict.fromkeys(blocks)
    for block in _erase_unreached(entry, region):
        if block.predecessors:
            simplify_blocks([block])
            cleanup.fold_terminator(block)
        else:
            entry.function.erase_blocks([block])
    survivors = _erase_unreached(entry, region)
    simplify_blocks(survivors)
    for block in survivors:
        cleanup.merge_into_predecessor(block)


def _erase_unreached(entry: Block, region: Mapping[Block, None]) -> list[Block]:
    """Erase what `entry` does not lead to in `region`, and return the rest in reverse postorder."""
    search = depth_first_search(entry, lambda block: filter(region.__contains__, block.successors))
    reached = set(search.postorder)
    entry.function.erase_blocks(block for block in region if block not in reached)
    return [block for block in reversed(search.postorder) if block is not entry]

"""The rewrite that all unrolling shares: chain copies of a loop, one for each iteration.

    header ... latch -> header.1 ... latch.1 -> header.2 ... latch.2
       ^--------------------------------------------------------'

Invariant: the chain means the same as the loop whatever the trip count, since each link keeps its
exit tests until `settle` is told how they turn out.

The original blocks are the first link, so the loop keeps its header and its identity. The analyses
hear of the result once, when it is finished.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from looppm.analyses import Loop, depth_first_search
from looppm.ir import Block, Poison, cleanup, cloning, edges
from looppm.loops import name_stem, restore_canonical_form, synchronize
from looppm.loops.standard import StandardAnalyses
from looppm.loops.updater import LoopUpdater
from looppm.transforms import control_flow, simplify_blocks


class Chain:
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
        edges.move_loop_hints(latches[:-1], latches[-1])

    def leave_from_last_link(self) -> None:
        """Give the code after the loop the last copy of each value that no phi can carry out."""
        last, can_phi_carry = self._links[-1], self._header.function.dialect.can_phi_carry
        for value in (each for block in self._originals for each in block if each.users):
            for user in () if can_phi_carry(value) else list(value.users):
                if user.block not in self._blocks:
                    user.replace_operand(value, last.get(value, value))

    def add_latch(self) -> Block:
        """Put a block on the back edge, and give it the hints of the loop."""
        last, function = self._links[-1][self._latch], self._header.function
        name = f"{name_stem(self._standard, self._header)}.backedge"
        latch = edges.insert_block(name, [last], self._header)
        function.place_block(latch, before=last.next)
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
    """Keep a debugger from taking the last values of `blocks` for those the loop ended with."""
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
            control_flow.fold_terminator(block)
        else:
            entry.function.erase_blocks([block])
    survivors = _erase_unreached(entry, region)
    simplify_blocks(survivors)
    control_flow.merge_into_predecessors(survivors)


def _erase_unreached(entry: Block, region: Mapping[Block, None]) -> list[Block]:
    """Erase what `entry` does not lead to in `region`, and return the rest in reverse postorder."""
    search = depth_first_search(entry, lambda block: filter(region.__contains__, block.successors))
    reached = set(search.postorder)
    entry.function.erase_blocks(block for block in region if block not in reached)
    return [block for block in reversed(search.postorder) if block is not entry]

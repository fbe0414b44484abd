"""Keeping a loop's properties, such as its hints, on the branch that closes the loop.

    body:                                         body:
      br %more, %header, %exit, !hints      ->      br %more, %pad, %exit
                                                  pad:
                                                    br %header, !hints

Invariant: properties belong to the innermost loop that their branch closes. They follow its back
edge through a new block or past an old one, and go when it goes, lest another loop inherit them.

Edits have no dominator tree to ask. So `header_closed_by` walks back from the latch, for each
successor in turn, a step at a time; the walk that ends first has covered the innermost loop.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Hashable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from looppm.ir.block import Block


def header_closed_by(latch: Block) -> Block | None:
    """The header of the innermost loop that has a back edge from `latch`, if there is one."""
    if latch in latch.successors:
        return latch
    walks = deque((header, [latch], {latch}) for header in dict.fromkeys(latch.successors))
    while walks:
        header, pending, seen = walk = walks.popleft()
        if not pending:
            if header in seen:
                return header
        elif (block := pending.pop()) is not latch.function.entry:
            found = [each for each in block.predecessors if each not in seen]
            seen.update(found)
            pending += [each for each in found if each is not header]
            walks.append(walk)
    return None


def properties_at(block: Block) -> Any:
    """The loop properties on the branch that ends `block`, or None."""
    return block.last and block.function.dialect.loop_properties(block.last)


def hinted_latches(blocks: Iterable[Block], header: Block) -> list[Block]:
    """Those of `blocks` that carry the properties of the loop of `header`."""
    groups: dict[Hashable, list[Block]] = {}
    for block in blocks:
        if properties := properties_at(block):
            groups.setdefault(properties, []).append(block)
    # The latches of one loop share its properties, so one walk speaks for them all.
    chosen = (group for group in groups.values() if header_closed_by(group[0]) is header)
    return [block for group in chosen for block in group]


def move_loop_hints(old_latches: Iterable[Block], latch: Block) -> None:
    """Make `latch` carry the hints that `old_latches` did. If it has its own, they stay.

    The other edits see to this themselves. It is for a pass that rebuilds a loop, as rotation
    does, and alone knows which new loop is the old one.
    """
    dialect = latch.function.dialect
    for old in old_latches:
        if properties := properties_at(old):
            dialect.set_loop_properties(old.terminator, None)
            if not properties_at(latch):
                dialect.set_loop_properties(latch.terminator, properties)


def follow_edges(source: Block, targets: Collection[Block], *, is_whole_edit: bool) -> None:
    """Put properties where they belong once `source` branches to `targets`, as it is about to.

    Unless this is the whole edit, a back edge that seems to go may be on its way to a new header.
    """
    kept = dict.fromkeys(targets)
    lost = dict.fromkeys(each for each in source.successors if each not in kept)
    skipped = [last for each in lost if (last := _last_before(kept, each)) not in (None, source)]
    if lost and properties_at(source):
        detours = [each for each in kept if len(each.successors) == 1]
        detours = [each for each in detours if each.successors[0] in lost]
        if not (is_whole_edit or detours or skipped):
            return
        header = header_closed_by(source)
        if header in kept:
            return
        for detour in (each for each in detours if each.successors[0] is header):
            if not detour.predecessors or header_closed_by(detour) is header:
                move_loop_hints([source], detour)
        if is_whole_edit or (skipped and header is None):
            source.function.dialect.set_loop_properties(source.terminator, None)
    for latch in skipped:
        if latch and (properties := properties_at(latch)) and header_closed_by(latch) in kept:
            source.function.dialect.set_loop_properties(source.terminator, properties)


def _last_before(targets: Collection[Block], block: Block) -> Block | None:
    """`block`, or the end of the empty blocks that start there, if it branches to a target."""
    seen = set()
    while not any(each in targets for each in block.successors):
        if block in seen or len(block.successors) != 1 or block.insertion_point is not block.last:
            return None
        seen.add(block)
        (block,) = block.successors
    return block

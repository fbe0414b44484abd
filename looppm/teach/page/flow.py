"""The control flow of one snapshot, in the order in which it is drawn.

Invariant: the order is a reverse postorder in which each loop's blocks are consecutive. So only
edges that close a cycle lead upward, and any stretch of the order can be folded into one box
without making a cycle appear.
"""

from collections.abc import Iterator
from typing import Literal

from looppm.analyses import depth_first_search
from looppm.teach.recording.record import Record

Mark = Literal["", "edited", "new"]


class Flow:
    """Blocks are known by their places in the order, and loops by their units."""

    def __init__(self, record: Record, snapshot: int, before: int | None) -> None:
        """`before` is the snapshot that this one was made from, if any."""
        state = record.snapshots[snapshot]
        self.record = record
        self._entries = {record.blocks[entry].name: entry for entry in state.blocks}
        self._headers = {loop.header: loop.unit for loop in state.loops}
        self.parents = {loop.unit: loop.parent for loop in state.loops}
        self.spans: dict[int, range] = {}
        """The places of each loop's blocks. The first is its header."""
        self.entries = self._order()
        """Where `Record.blocks` has each block."""
        self.blocks = [record.blocks[entry] for entry in self.entries]
        places = {block.name: place for place, block in enumerate(self.blocks)}
        self.edges = [
            (source, places[name])
            for source, block in enumerate(self.blocks)
            for name in block.successors
            if name in places
        ]
        self.loop_headed_by = {span[0]: loop for loop, span in self.spans.items()}
        self.marks = {} if before is None else self._marks(before)
        """The blocks that are not as they were."""

    def enclosing(self, loop: int | None) -> Iterator[int]:
        """`loop` and the loops around it, innermost first."""
        while loop in self.parents:
            yield loop
            loop = self.parents[loop]

    def is_back_edge(self, source: int, target: int) -> bool:
        """Whether it leads from inside a loop to its header."""
        return target in self.loop_headed_by and source in self.spans[self.loop_headed_by[target]]

    def _order(self) -> list[int]:
        members = self._members()
        order: list[int] = []
        pending: list[tuple[int | None, int, Iterator[str | int]]]
        pending = [(None, 0, iter(members[None]))]
        while pending:
            loop, start, remaining = pending[-1]
            member = next(remaining, None)
            if isinstance(member, str):
                order.append(self._entries[member])
            elif member is not None:
                pending.append((member, len(order), iter(members[member])))
            else:
                pending.pop()
                if loop is not None and start < len(order):
                    self.spans[loop] = range(start, len(order))
        return order

    def _members(self) -> dict[int | None, list[str | int]]:
        """Each loop's own blocks, by name, and its children, in reverse postorder."""
        members: dict[int | None, list[str | int]] = {loop: [] for loop in (None, *self.parents)}
        headed = {self._headers[name] for name in self._entries if name in self._headers}
        for name in self._reverse_postorder():
            if name in self._headers:
                members[self.parents[self._headers[name]]].append(self._headers[name])
            loop = self.record.blocks[self._entries[name]].loop
            members[loop if loop in headed else None].append(name)
        return members

    def _reverse_postorder(self) -> list[str]:
        """Unreachable blocks come last."""

        def successors(name: str) -> list[str]:
            targets = reversed(self.record.blocks[self._entries[name]].successors)
            return [target for target in targets if target in self._entries]

        reached = depth_first_search(next(iter(self._entries)), successors).postorder
        return list(dict.fromkeys([*reversed(reached), *self._entries]))

    def _marks(self, before: int) -> dict[int, Mark]:
        earlier = (self.record.blocks[entry] for entry in self.record.snapshots[before].blocks)
        old = {block.name: (block.code, block.successors) for block in earlier}
        return {
            place: "edited" if block.name in old else "new"
            for place, block in enumerate(self.blocks)
            if old.get(block.name) != (block.code, block.successors)
        }

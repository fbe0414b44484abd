"""Choosing the blocks to draw.

A small function is drawn whole. Nobody can read a large one on a screen, so there a loop's steps
show the largest nest around it that fits, and other steps show the surroundings of the last change.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from looppm.teach.page.layout import Shape
from looppm.teach.recording.record import Record

LARGEST_DRAWING = 60
_MOST_EDGES = 150
_NEIGHBORHOOD = 24


class Excerpt(NamedTuple):
    """Some blocks of a function, and the loops that they are in, in the order of `shape`."""

    function: int
    blocks: tuple[int, ...]
    loops: tuple[int, ...]
    shape: Shape
    is_whole: bool


def excerpts(record: Record) -> Iterator[tuple[str, Excerpt]]:
    """The drawings that the steps of `record` call for, each with its key."""
    previous = {change.after: change.before for step in record.steps for change in step.changes}
    visitors = _loops_in_focus(record)
    for index in range(len(record.snapshots)):
        graph = _Graph(record, index)
        if graph.fits(list(graph.blocks)):
            yield str(index), graph.excerpt(list(graph.blocks))
            continue
        yield str(index), graph.excerpt(graph.around(graph.first_change(previous.get(index))))
        for loop in visitors.get(index, ()):
            if loop in graph.loops:
                yield f"{index}/{loop}", graph.excerpt(graph.nest_around(loop))


def _loops_in_focus(record: Record) -> dict[int | None, dict[int, None]]:
    """For each snapshot, the loops that were being worked on while it was the latest."""
    latest: dict[int | None, int | None] = {record.snapshots[s].function: s for s in record.initial}
    visitors: dict[int | None, dict[int, None]] = {}
    for step in record.steps:
        latest |= {change.function: change.after for change in step.changes}
        for unit in (step.unit, *(note.unit for note in step.notes if note.kind == "visited")):
            if record.units[unit].level == "loop":
                visitors.setdefault(latest.get(record.units[unit].function), {})[unit] = None
    return visitors


class _Graph:
    """The control flow of one snapshot, by the names of its blocks."""

    def __init__(self, record: Record, index: int) -> None:
        self._record = record
        self._snapshot = record.snapshots[index]
        self._positions = {record.blocks[each].name: each for each in self._snapshot.blocks}
        self._order = {name: order for order, name in enumerate(self._positions)}
        self.blocks = {name: record.blocks[each] for name, each in self._positions.items()}
        self.loops = {loop.unit: loop for loop in self._snapshot.loops}
        self._predecessors: dict[str, list[str]] = {}
        self._own_blocks: dict[int | None, list[str]] = {}
        self._children: dict[int | None, list[int]] = {}
        for name, block in self.blocks.items():
            self._own_blocks.setdefault(block.loop, []).append(name)
            for successor in block.successors:
                self._predecessors.setdefault(successor, []).append(name)
        for loop in self.loops.values():
            self._children.setdefault(loop.parent, []).append(loop.unit)

    def fits(self, names: list[str]) -> bool:
        """Whether these blocks make a drawing that is quick to lay out and possible to read."""
        return len(names) <= LARGEST_DRAWING and len(self._edges(names)) <= _MOST_EDGES

    def first_change(self, before: int | None) -> str:
        """The first block that is not as in the snapshot `before`, or else the entry."""
        old = set(() if before is None else self._record.snapshots[before].blocks)
        changed = (name for name, position in self._positions.items() if position not in old)
        return next(changed, next(iter(self.blocks)))

    def around(self, center: str) -> list[str]:
        """The blocks nearest to `center`, breadth first."""
        names: list[str] = []
        pending = deque([center])
        while pending and len(names) < _NEIGHBORHOOD:
            name = pending.popleft()
            if name in self.blocks and name not in names and self.fits([*names, name]):
                names.append(name)
                pending += self._neighbors(name)[:_NEIGHBORHOOD]
        return names

    def nest_around(self, loop: int) -> list[str]:
        """The largest loop around `loop` that fits with its ways in and out, or else a part."""
        largest: list[str] = []
        for enclosing in self._enclosing(loop):
            inside = self._blocks_in(enclosing)
            nearby = (each for name in inside for each in (name, *self._neighbors(name)))
            names = [name for name in dict.fromkeys(nearby) if name in self.blocks]
            if not self.fits(names):
                break
            largest = names
        return largest or self.around(self.loops[loop].header)

    def excerpt(self, names: list[str]) -> Excerpt:
        """These blocks, ready to be laid out."""
        names = sorted(names, key=self._order.__getitem__)
        # In a very deep nest, only the loops that have a block of their own here get a box.
        loops = list(dict.fromkeys(u for n in names if (u := self.blocks[n].loop) in self.loops))
        boxes: dict[int | None, int] = {loop: box for box, loop in enumerate(loops)}

        def box_around(loop: int | None) -> int | None:
            return next((boxes[each] for each in self._enclosing(loop) if each in boxes), None)

        shape = Shape(
            tuple((cell_len(name), box_around(self.blocks[name].loop)) for name in names),
            tuple(
                (cell_len(self._record.units[loop].label), box_around(self.loops[loop].parent))
                for loop in loops
            ),
            tuple((s, t, self._is_back_edge(names[s], names[t])) for s, t in self._edges(names)),
        )
        blocks, is_whole = tuple(self._positions[n] for n in names), len(names) == len(self.blocks)
        return Excerpt(self._snapshot.function, blocks, tuple(loops), shape, is_whole)

    def _neighbors(self, name: str) -> list[str]:
        return [*self.blocks[name].successors, *self._predecessors.get(name, ())]

    def _edges(self, names: list[str]) -> list[tuple[int, int]]:
        numbers = {name: number for number, name in enumerate(names)}
        pairs = ((name, successor) for name in names for successor in self.blocks[name].successors)
        return list(dict.fromkeys((numbers[s], numbers[t]) for s, t in pairs if t in numbers))

    def _enclosing(self, loop: int | None) -> Iterator[int]:
        """`loop` and the loops around it, innermost first."""
        while loop in self.loops:
            yield loop
            loop = self.loops[loop].parent

    def _blocks_in(self, loop: int) -> list[str]:
        """The blocks of `loop`, or enough of them to show that it does not fit."""
        names: list[str] = []
        pending = [loop]
        while pending and len(names) <= LARGEST_DRAWING:
            inner = pending.pop()
            names += self._own_blocks.get(inner, [])[: LARGEST_DRAWING + 1]
            pending += self._children.get(inner, [])
        return names

    def _is_back_edge(self, source: str, target: str) -> bool:
        loop = self.blocks[target].loop
        if loop not in self.loops or self.loops[loop].header != target:
            return False
        return loop in self._enclosing(self.blocks[source].loop)

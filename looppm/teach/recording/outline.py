"""The tree of a pipeline, and following a run through it.

Events name passes, not places, and one pass object may stand in several places. So each running
container keeps a cursor, and the pass that starts is the next one like it after the cursor.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from looppm.core.pass_manager import PassManager
from looppm.core.passes import Pass
from looppm.teach.recording.record import Node
from looppm.teach.recording.units import printable


class Outline:
    """The table of nodes of one record."""

    def __init__(self, pipeline: Pass) -> None:
        self.table = [Node("pipeline", "pipeline", pipeline.level.name, is_container=True)]
        self._children: dict[int, list[tuple[Pass, int]]] = {}
        self._implicit: dict[tuple[int, str], int] = {}
        self._cursors: dict[int, int] = {}
        self._add_inside(pipeline, 0)

    def graft(self, pipeline: Pass, node: int) -> None:
        """The pass at `node` turns out to have had LLVM run `pipeline`."""
        first = len(self.table)
        self._add_inside(pipeline, node)
        self.table[first:] = [replace(each, is_relayed=True) for each in self.table[first:]]
        self.table[node] = replace(self.table[node], text="llvm", is_container=True)
        self.rewind(node)

    def _add_inside(self, pipeline: Pass, node: int) -> None:
        pending = [(pipeline, node)]
        while pending:
            container, parent = pending.pop()
            children = [(each, self._add(each, parent)) for each in _inside(container)]
            self._children[parent] = children
            pending += reversed([child for child in children if child[0].is_container])

    def rewind(self, node: int) -> None:
        """The passes of `node` are starting over, as for the next function or loop."""
        self._cursors[node] = 0

    def locate(self, pass_: Pass, parent: int) -> int:
        """The node of `pass_`, which is starting inside `parent`."""
        children, cursor = self._children.get(parent, []), self._cursors.get(parent, 0)
        for offset in range(len(children)):
            position = (cursor + offset) % len(children)
            if children[position][0] is pass_:
                self._cursors[parent] = position + 1
                return children[position][1]
        if (parent, pass_.name) not in self._implicit:
            self._implicit[parent, pass_.name] = self._add(pass_, parent, is_implicit=True)
        return self._implicit[parent, pass_.name]

    def _add(self, pass_: Pass, parent: int, is_implicit: bool = False) -> int:
        text = printable(pass_).partition("(")[0] if pass_.is_container else printable(pass_)
        name = text.partition("<")[0] if pass_.is_container else printable(pass_.name)
        level = pass_.level.name
        is_relayed = self.table[parent].is_relayed
        self.table.append(
            Node(name, text, level, parent, pass_.is_container, is_implicit, is_relayed)
        )
        return len(self.table) - 1


def _inside(container: Pass) -> Iterator[Pass]:
    for pass_ in container.passes:
        yield from _inside(pass_) if isinstance(pass_, PassManager) else [pass_]

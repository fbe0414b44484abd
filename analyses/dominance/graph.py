"""A snapshot of the reachable part of a function's control-flow graph.

A host need only list successors. The snapshot adds predecessors, and it remembers the edges as
they were, so a pass can say which blocks it edited and leave it to us to find out how.

Invariant: `successors` and `predecessors` have the same keys and list the same edges, one entry
per edge.
"""

from collections.abc import Iterable
from typing import Any

from looppm.analyses.orders import Search, depth_first_search
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager

Edge = tuple[Any, Any]


class ControlFlowGraph:
    """The edges of one function, as of the last time they were read."""

    def __init__(self, host: Any, function: Any) -> None:
        self.host = host
        """The object that answers questions about the IR."""
        self.function = function
        """The function that has these edges."""
        self.successors: dict[Any, tuple[Any, ...]] = {}
        """The targets of each reachable block, one per edge."""
        self.predecessors: dict[Any, list[Any]] = {}
        """The reachable blocks that branch to each reachable block, one per edge."""

    def _read_from(self, entry: Any) -> Search:
        """Take the first snapshot."""
        search = depth_first_search(entry, self._read)
        self.predecessors = {block: [] for block in self.successors}
        for block, successors in self.successors.items():
            for successor in successors:
                self.predecessors[successor].append(block)
        return search

    def _refresh(self, edited: Iterable[Any]) -> list[Edge]:
        """Read the `edited` blocks again, and any new ones they lead to.

        Return the edges that came or went.
        """
        changes = []
        pending = [block for block in dict.fromkeys(edited) if block in self.successors]
        for block in pending:
            old = self.successors.get(block, ())
            new = self._read(block)
            for target in old:
                self.predecessors[target].remove(block)
            for target in new:
                if target not in self.predecessors:
                    self.predecessors[target] = []
                    pending.append(target)
                self.predecessors[target].append(block)
            differing = set(old).symmetric_difference(new)
            changes += [(block, target) for target in (*old, *new) if target in differing]
        return changes

    def _remove(self, blocks: Iterable[Any]) -> list[Any]:
        """Forget `blocks`, and return the remaining blocks that thereby lose an edge."""
        removed = dict.fromkeys(blocks)
        former_successors: dict[Any, None] = {}
        for block in removed:
            del self.predecessors[block]
            for target in self.successors.pop(block):
                if target not in removed:
                    self.predecessors[target].remove(block)
                    former_successors[target] = None
        return list(former_successors)

    def _read(self, block: Any) -> tuple[Any, ...]:
        successors = self.successors[block] = tuple(self.host.successors(self.function, block))
        return successors


class ControlFlowGraphAnalysis(Analysis[ControlFlowGraph]):
    """The successors and predecessors of each reachable block."""

    name = "cfg"
    depends_only_on_cfg = True

    def run(self, function: Any, analyses: AnalysisManager) -> ControlFlowGraph:
        graph = ControlFlowGraph(analyses.host, function)
        if (entry := analyses.host.entry(function)) is not None:
            graph._read_from(entry)
        return graph

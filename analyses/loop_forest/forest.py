"""The loop forest: all the loops of a function, and how they nest. LLVM calls it LoopInfo.

Invariant: each reachable block belongs to at most one loop as its own, the innermost that contains
it. Two loops are disjoint or one contains the other.

`finding` finds the loops, and `update` keeps them right after an edit.

The stored order is LLVM's, because it decides the order of visits. Children are in reverse
postorder of their headers, but top-level loops are in postorder, the program's last loop first.
A loop that is added or moved goes to the end of its list, but one that wraps another
takes its place.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic

from looppm.analyses.dominance.dominators import DominatorTree, DominatorTreeAnalysis, GraphChange
from looppm.analyses.dominance.tree import Tree
from looppm.analyses.loop_forest.finding import find_loops
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.loop_forest.update import ForestChange, ForestUpdate
from looppm.analyses.type_variables import BlockT, FunctionT
from looppm.core.analysis import Analysis, Invalidator
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.context import Context
from looppm.core.preserved import AnalysisSet, PreservedAnalyses, StandardKey


class LoopForest(Generic[FunctionT, BlockT]):
    """The loops of one function. Iterating gives all of them, each before its children."""

    def __init__(self, domtree: DominatorTree[BlockT]) -> None:
        self.graph = domtree.graph
        """The `ControlFlowGraph` in which the loops were found."""
        self.host = self.graph.host
        """The object that answers questions about the IR."""
        self.function: FunctionT = self.graph.function
        """The function that has these loops."""
        self._context: Context | None = None
        """Says which pass is running, so that a deleted loop can name who deleted it."""
        self._innermost: dict[Any, Loop[FunctionT, BlockT]] = {}
        blocks = sorted(domtree.tree.ranks, key=domtree.tree.ranks.__getitem__)
        headers, enclosing = find_loops(domtree, blocks)
        loops = {header: Loop(self, header) for header in headers}
        self._adopt(blocks, loops, enclosing)
        top_level = {loops[header]: None for header in reversed(headers) if header not in enclosing}
        inner = {loops[h]: loops[enclosing[h]] for h in headers if h in enclosing}
        self.tree: Tree[Loop[FunctionT, BlockT]] = Tree({**top_level, **inner})
        """Its loops as a `Tree`, for ancestors and descendants."""

    @property
    def top_level(self) -> tuple[Loop[FunctionT, BlockT], ...]:
        """The loops that are in no other, in stored order: they are visited last to first."""
        return tuple(self.tree.children(None))

    def loop_of(self, block: BlockT) -> Loop[FunctionT, BlockT] | None:
        """The innermost loop that contains `block`."""
        return self._innermost.get(block)

    def __iter__(self) -> Iterator[Loop[FunctionT, BlockT]]:
        return iter(list(self.tree.preorder(*reversed(self.top_level))))

    def __len__(self) -> int:
        return len(self.tree.parents)

    def __eq__(self, other: object) -> bool:
        """Whether both have the same loops with the same blocks, in whatever stored order."""
        return isinstance(other, LoopForest) and self._shape() == other._shape()

    def _shape(self) -> dict[Any, tuple[Any, frozenset[Any]]]:
        """For each header, the header of the parent loop and the loop's own blocks."""
        return {
            loop._header: (parent and parent._header, frozenset(loop._own_blocks))
            for loop, parent in self.tree.parents.items()
        }

    # The edges, as they are now

    def successors(self, block: BlockT) -> tuple[BlockT, ...]:
        """The blocks that `block` may branch to, one per edge."""
        return tuple(self.host.successors(self.function, block))

    def predecessors(self, block: BlockT) -> list[BlockT]:
        """The sources of edges to `block`, each once; unreachable ones if known."""
        return list(dict.fromkeys(self._sources_of(block)))

    def _sources_of(self, block: BlockT) -> Iterable[Any]:
        if hasattr(self.host, "predecessors"):
            sources: Iterable[Any] = self.host.predecessors(self.function, block)
            return sources
        return self.graph.predecessors.get(block, ())

    def can_redirect_edge(self, source: BlockT, target: BlockT) -> bool:
        """Whether the edges from `source` to `target` may be sent through a new block."""
        if not hasattr(self.host, "can_redirect_edge"):
            return True
        return bool(self.host.can_redirect_edge(self.function, source, target))

    # Updating in place

    def add_block(self, block: BlockT, loop: Loop[FunctionT, BlockT] | None) -> None:
        """Make `loop` the innermost loop of `block`; None takes it out of all loops."""
        if (former := self._innermost.pop(block, None)) is not None:
            del former._own_blocks[block]
        if loop is not None:
            self._innermost[block] = loop
            loop._own_blocks[block] = None

    def update(
        self,
        domtree: DominatorTree[BlockT],
        change: GraphChange,
        before_removing: Callable[[Loop[FunctionT, BlockT]], object] = lambda loop: None,
        root: Loop[FunctionT, BlockT] | None = None,
    ) -> ForestChange:
        """Catch up with the `change` that `domtree.update` found.

        `before_removing` sees each loop that `is_deleted` while the forest is as it was. If `root`
        is given and a loop appears around it, the object `root` becomes that outer loop.
        """
        self.graph = domtree.graph
        update = ForestUpdate(self, domtree, change, root)
        for loop in update.change.removed:
            loop.is_deleted = True
            before_removing(loop)
        update.apply()
        return update.change

    def _adopt(
        self,
        blocks: list[Any],
        loops: dict[Any, Loop[FunctionT, BlockT]],
        enclosing: dict[Any, Any],
    ) -> None:
        """Give `blocks`, which are in no loop, to the `loops` that `find_loops` put them in."""
        for header, loop in loops.items():
            loop._header = header
        for block in blocks:
            if owner := loops.get(block) or loops.get(enclosing.get(block)):
                self._innermost[block] = owner
                owner._own_blocks[block] = None

    def _remove(self, loops: list[Loop[FunctionT, BlockT]]) -> None:
        running = self._context and self._context.running
        for loop in loops:
            loop._deletion = (loop.name, running[0].name if running else "an update of the forest")
        self.tree._remove(loops)


class LoopAnalysis(Analysis[LoopForest[Any, Any]]):
    """The natural loops of a function, and how they nest."""

    name = "loops"
    class_name = "LoopAnalysis"
    key = StandardKey.LOOPS

    def run(self, function: Any, analyses: AnalysisManager) -> LoopForest[Any, Any]:
        forest: LoopForest[Any, Any] = LoopForest(
            analyses.get_result(DominatorTreeAnalysis, function)
        )
        forest._context = analyses.context
        return forest

    def invalidate(
        self,
        result: LoopForest[Any, Any],
        unit: Any,
        preserved: PreservedAnalyses,
        invalidator: Invalidator,
    ) -> bool:
        # The forest needs the dominator tree only while it is built, so it may outlive it.
        return not preserved.is_preserved(LoopAnalysis, AnalysisSet.ALL_FUNCTION, AnalysisSet.CFG)

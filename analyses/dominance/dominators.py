"""Dominators: the blocks that control must pass through on its way to another.

A dominates B if every path from the entry to B visits A. In a diamond, the fork dominates the
join and neither arm does, because the other arm avoids it.

Invariant: each reachable block but the entry has one immediate dominator, its parent in the tree.
Unreachable blocks are not in the tree.

An edit is absorbed by running the same algorithm, `semi_nca`, on a small graph. Control enters a
subtree only at its top, so a subtree that holds no end of a changed edge keeps its shape and can
only move as a whole. The small graph has the blocks that can move, with their real incoming
edges, and stands in for the rest with tree edges.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, cast

from looppm.analyses.dominance.graph import ControlFlowGraph
from looppm.analyses.dominance.semi_nca import immediate_dominators, immediate_dominators_from
from looppm.analyses.dominance.tree import Tree
from looppm.analyses.orders import postorder
from looppm.analyses.type_variables import BlockT, MaybeNone
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.preserved import StandardKey
from looppm.ir import Block, Instruction


@dataclass
class GraphChange:
    """What an update found, for the loop forest to follow."""

    touched: dict[Any, None] = field(default_factory=dict)
    """The blocks that are new, gained or lost an edge, or dominate others than before."""
    added: dict[Any, None] = field(default_factory=dict)
    """Those of them that were not reachable before."""
    removed: dict[Any, None] = field(default_factory=dict)
    """The blocks that have become unreachable."""


class DominatorTree(Generic[BlockT]):
    """The dominator tree of one function, on any host.

    `block in tree` says whether a block is reachable, and iterating gives those in preorder. After
    an edit, `updater.sync()` or `looppm.loops.synchronize` updates it in place.
    """

    def __init__(self, host: Any, function: Any) -> None:
        self.graph = ControlFlowGraph(host, function)
        """The `ControlFlowGraph` that it describes, which has predecessors on any host."""
        self.root: BlockT = host.entry(function)
        """The entry block."""
        parents = {}
        if self.root is not None:
            parents = immediate_dominators(
                self.graph._read_from(self.root), self.graph.predecessors
            )
        self.tree: Tree[Any] = Tree(parents)
        """Its blocks as a `Tree`, for depths and ancestors."""

    def __contains__(self, block: object) -> bool:
        """Whether `block` is reachable."""
        return block in self.tree.parents

    def __iter__(self) -> Iterator[BlockT]:
        """The reachable blocks in preorder: each before those it dominates."""
        return self.tree.preorder(*self.tree.children(None))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DominatorTree) and self.tree.parents == other.tree.parents

    def immediate_dominator(self, block: BlockT) -> BlockT | MaybeNone:
        """The nearest other block that dominates `block`; None for the entry or if unreachable."""
        return self.tree.parents.get(block)

    def children(self, block: BlockT) -> Collection[BlockT]:
        """The blocks whose immediate dominator is `block`."""
        return self.tree.children(block)

    def dominates(self, dominator: BlockT, block: BlockT) -> bool:
        """Whether every path to `block` visits `dominator`. That is so if there is no path."""
        if block not in self.tree.parents:
            return True
        return dominator in self.tree.parents and self.tree.is_ancestor(dominator, block)

    def instruction_dominates(
        self: "DominatorTree[Block]", first: Instruction, second: Instruction
    ) -> bool:
        """On the SSA core: whether every path to `second` has run `first`. None precedes itself."""
        if first.block is second.block:
            return first.comes_before(second)
        return self.dominates(first.block, second.block)

    def nearest_common_dominator(self, first: BlockT, *others: BlockT) -> BlockT:
        """The last block that every path to any of these reachable blocks visits."""
        # From the bottom up, or each block of a long chain would walk to the top.
        first, *rest = sorted((first, *others), key=self.tree.ranks.__getitem__, reverse=True)
        for other in rest:
            first = cast(BlockT, self.tree.common_ancestor(first, other))  # They share the entry.
        return first

    # Updating in place

    def add_split_block(self, block: Any, sources: Collection[Any], target: Any) -> None:
        """Edges from `sources` to `target` now pass through the new `block`.

        This is a quicker `update` for the commonest edit. With no sources, `block` is the entry.
        """
        reachable = [source for source in sources if source in self]
        if reachable:
            self.graph._refresh(reachable)
            parents: dict[Any, Any] = {block: self.nearest_common_dominator(*reachable)}
        elif block == self.graph.host.entry(self.graph.function):
            self.graph.successors[block], self.graph.predecessors[block] = (), []
            self.graph._refresh([block])
            self.root, parents = block, {block: None}
        else:
            return
        others = (other for other in self.graph.predecessors[target] if other != block)
        if target != self.root and all(self.dominates(target, other) for other in others):
            parents[target] = block
        self.tree._set_parents(parents)

    def update(self, edited: Iterable[Any]) -> GraphChange:
        """Catch up with edits, given the surviving blocks whose successors changed.

        New blocks are found by following edges, and blocks no longer reached are dropped. Where
        there is a forest too, `looppm.loops.synchronize` updates both.
        """
        edges = self.graph._refresh(edited)
        change = GraphChange(dict.fromkeys(block for edge in edges for block in edge))
        new_blocks = [block for block in change.touched if block not in self]
        change.added = dict.fromkeys(new_blocks)
        anchors = [source for source, _ in edges if source in self]
        anchors += self._dominators_of(target for _, target in edges)
        while anchors:
            unreachable = self._recompute(anchors, new_blocks, change)
            change.removed.update(dict.fromkeys(unreachable))
            self.tree._remove([block for block in unreachable if block in self])
            # Their edges are gone too, which may matter further up the tree.
            former_successors = self.graph._remove(unreachable)
            change.touched.update(dict.fromkeys(former_successors))
            anchors, new_blocks = self._dominators_of(former_successors), []
        change.touched = {block: None for block in change.touched if block in self}
        return change

    def resynchronize(self) -> GraphChange:
        """Catch up with any edits, by comparing each block with the snapshot."""
        host, function, known = self.graph.host, self.graph.function, self.graph.successors
        if host.entry(function) == self.root:
            return self.update(
                block
                for block in postorder(host, function)
                if tuple(host.successors(function, block)) != known.get(block)
            )
        fresh = DominatorTree[BlockT](host, function)
        self.graph, self.root, self.tree = fresh.graph, fresh.root, fresh.tree
        return GraphChange(dict.fromkeys(self), removed={b: None for b in known if b not in self})

    def _dominators_of(self, blocks: Iterable[Any]) -> list[Any]:
        return [parent for parent in map(self.tree.parents.get, blocks) if parent is not None]

    def _recompute(self, anchors: list[Any], new: list[Any], change: GraphChange) -> list[Any]:
        """Find new parents for the blocks that can move, and return those left unreachable."""
        top = self.nearest_common_dominator(*anchors)
        predecessors = self._small_graph(top, anchors, new)
        parents = immediate_dominators_from(top, predecessors)
        del parents[top]
        moved = [block for block in parents if parents[block] != self.tree.parents.get(block)]
        self.tree._set_parents(parents)
        change.touched.update({b: None for b in self._paths_up(moved, {top: None}) if b != top})
        lost = [block for block in predecessors if block not in parents and block != top]
        lost_tops = [b for b in lost if b in self and self._is_placed(b, parents, top)]
        return [*self.tree.preorder(*lost_tops), *(block for block in lost if block not in self)]

    def _is_placed(self, block: Any, placed: Collection[Any], top: Any) -> bool:
        """Whether the parent of `block` is still reachable."""
        return self.tree.parents[block] == top or self.tree.parents[block] in placed

    def _small_graph(self, top: Any, anchors: list[Any], new: list[Any]) -> dict[Any, list[Any]]:
        """The predecessors of each block in the graph that decides where blocks move."""
        ancestors = self._paths_up(anchors, {top: None})
        movable = [child for block in ancestors for child in self.children(block)] + new
        predecessors = {top: [], **{block: self.graph.predecessors[block] for block in movable}}
        sources = [source for block in movable for source in predecessors[block]]
        for block in self._paths_up(sources, dict.fromkeys(predecessors)):
            predecessors.setdefault(block, [self.tree.parents.get(block)])
        return predecessors

    def _paths_up(self, starts: Iterable[Any], found: dict[Any, None]) -> dict[Any, None]:
        """Add each start to `found`, with its dominators up to one that is there already."""
        for block in starts:
            while block not in found:
                found[block] = None
                block = self.tree.parents[block]
        return found


class DominatorTreeAnalysis(Analysis[DominatorTree[Any]]):
    """Which blocks every path from the entry must visit on its way to another."""

    name = "domtree"
    class_name = "DominatorTreeAnalysis"
    key = StandardKey.DOMTREE
    depends_only_on_cfg = True

    def run(self, function: Any, analyses: AnalysisManager) -> DominatorTree[Any]:
        return DominatorTree(analyses.host, function)

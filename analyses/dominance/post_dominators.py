"""Post-dominators: the blocks that control must pass through on its way out of the function.

A post-dominates B if every path from B to an exit visits A. In a diamond, the join post-dominates
the fork. That is dominance with the edges reversed, so this module only describes the reversed
graph, and `DominatorTree` does the rest.

The reversed graph needs one entry. It starts at a *virtual exit*, which leads to the *roots*: the
blocks without successors, and one block of each endless loop, as if the loop could be left there.

Invariant: every block reaches a root, so every block is in the tree. That includes unreachable
blocks, if the host lists them.
"""

from collections.abc import Collection, Iterator
from enum import Enum
from typing import Any, Generic

from looppm.analyses.dominance.dominators import DominatorTree
from looppm.analyses.dominance.frontiers import dominators_ending_at
from looppm.analyses.orders import depth_first_search, known_blocks
from looppm.analyses.type_variables import BlockT, MaybeNone
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager

_Edges = dict[Any, list[Any]]


class _Virtual(Enum):
    EXIT = "exit"


class _ReversedHost:
    """The host for a function that is a dictionary of reversed edges."""

    def entry(self, predecessors: _Edges) -> Any:
        return _Virtual.EXIT

    def successors(self, predecessors: _Edges, block: Any) -> list[Any]:
        return predecessors[block]


class PostDominatorTree(Generic[BlockT]):
    """The post-dominator tree of one function, on any host. None stands for the virtual exit."""

    def __init__(self, host: Any, function: Any) -> None:
        blocks = known_blocks(host, function)
        self._successors = {block: list(host.successors(function, block)) for block in blocks}
        predecessors: _Edges = {block: [] for block in self._successors}
        for block, successors in self._successors.items():
            for successor in successors:
                predecessors[successor].append(block)
        self.roots: list[BlockT] = _find_roots(self._successors, predecessors)
        """The blocks where paths are taken to end."""
        self.reversed: DominatorTree[Any] = DominatorTree(
            _ReversedHost(), {_Virtual.EXIT: self.roots, **predecessors}
        )
        """The dominator tree of the reversed graph. Its root is the virtual exit."""

    def __contains__(self, block: object) -> bool:
        return block in self._successors

    def __iter__(self) -> Iterator[BlockT]:
        """The blocks in preorder: each before those it post-dominates."""
        return filter(self.__contains__, self.reversed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PostDominatorTree) and self.reversed == other.reversed

    def immediate_post_dominator(self, block: BlockT) -> BlockT | MaybeNone:
        """The nearest other block that post-dominates `block`, or None if no block does."""
        parent = self.reversed.immediate_dominator(block)
        return None if parent is _Virtual.EXIT else parent

    def children(self, block: BlockT | None) -> Collection[BlockT]:
        """The blocks whose immediate post-dominator is `block`."""
        return self.reversed.children(_Virtual.EXIT if block is None else block)

    def post_dominates(self, post_dominator: BlockT, block: BlockT) -> bool:
        """Whether every path from `block` to a root visits `post_dominator`."""
        return self.reversed.dominates(post_dominator, block)

    def controlled_by(self, block: BlockT) -> Iterator[BlockT]:
        """The blocks that are *control dependent* on the branch that ends `block`.

        One of its edges makes such a block certain to run, and another may avoid it. See Ferrante,
        Ottenstein and Warren, "The Program Dependence Graph and Its Use in Optimization" (1987).
        """
        return dominators_ending_at(self.reversed, block, self._successors[block])


def _find_roots(successors: _Edges, predecessors: _Edges) -> list[Any]:
    """The exits, and then the blocks that LLVM picks to stand for the endless loops."""
    exits = [block for block in successors if not successors[block]]
    covered: set[Any] = set()

    def cover(root: Any) -> None:
        search = depth_first_search(
            root, lambda b: [p for p in predecessors[b] if p not in covered]
        )
        covered.update(search.preorder)

    for exit in exits:
        cover(exit)
    positions = {block: position for position, block in enumerate(successors)}

    def ahead_of(start: Any) -> list[Any]:
        return depth_first_search(
            start, lambda block: sorted(successors[block], key=lambda each: -positions[each])
        ).preorder

    # The last block that a search meets is far along the path, much as an exit would be.
    stand_ins = []
    for block in successors:
        if block not in covered:
            cover(furthest := ahead_of(block)[-1])
            stand_ins.append(furthest)
    # One that leads to another was not in the endless loop itself, only on the way there.
    candidates, index = set(stand_ins), 0
    while index < len(stand_ins):
        if candidates.isdisjoint(ahead_of(stand_ins[index])[1:]):
            index += 1
        else:
            stand_ins[index] = stand_ins[-1]  # This leaves the rest in LLVM's order.
            stand_ins.pop()
    return [*exits, *stand_ins]


class PostDominatorTreeAnalysis(Analysis[PostDominatorTree[Any]]):
    """Which blocks every path from another must visit on its way out of the function."""

    name = "postdomtree"
    class_name = "PostDominatorTreeAnalysis"
    depends_only_on_cfg = True

    def run(self, function: Any, analyses: AnalysisManager) -> PostDominatorTree[Any]:
        return PostDominatorTree(analyses.host, function)

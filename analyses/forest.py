"""The loop forest: all the loops of a function, and how they nest. LLVM calls it LoopInfo.

Invariant: each reachable block belongs to at most one loop as its own, the innermost that contains
it. Two loops are disjoint or one contains the other.

`loop_finding` finds the loops. After an edit it runs again on just the loops that contain a touched
block, which are said to be *open*; it steps over each closed loop as if that were one block.

The stored order is LLVM's, because it decides the order of visits. Children are in reverse
postorder of their headers, but top-level loops are in postorder, the program's last loop first.
A loop that is added or moved goes to the end of its list, but one that wraps another
takes its place.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from looppm.analyses.dominators import DominatorTree, DominatorTreeAnalysis, GraphChange
from looppm.analyses.loop import Loop
from looppm.analyses.loop_finding import find_loops
from looppm.analyses.tree import Tree
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.context import Context
from looppm.core.invalidation import Invalidator
from looppm.core.preserved import AnalysisSet, PreservedAnalyses, StandardKey


@dataclass
class ForestChange:
    """What an update did to the loops."""

    added: list[Loop] = field(default_factory=list)
    removed: list[Loop] = field(default_factory=list)
    moved: list[Loop] = field(default_factory=list)
    """The loops that have another parent than before."""
    edited: list[Loop] = field(default_factory=list)
    """The surviving loops that held a block which the edit touched."""


class LoopForest:
    """The loops of one function. Iterating gives all of them, each before its children."""

    def __init__(self, domtree: DominatorTree, context: Context | None = None) -> None:
        self.graph = domtree.graph
        self.host = self.graph.host
        self.function = self.graph.function
        self._context = context
        self._innermost: dict[Any, Loop] = {}
        blocks = sorted(domtree.tree.ranks, key=domtree.tree.ranks.__getitem__)
        headers, enclosing = find_loops(domtree, blocks)
        loops = {header: Loop(self, header) for header in headers}
        self._assign_blocks(blocks, loops, enclosing)
        top_level = {loops[header]: None for header in reversed(headers) if header not in enclosing}
        inner = {loops[h]: loops[enclosing[h]] for h in headers if h in enclosing}
        self.tree: Tree[Loop] = Tree({**top_level, **inner})

    @property
    def top_level(self) -> tuple[Loop, ...]:
        """The loops that are in no other, in stored order: they are visited last to first."""
        return tuple(self.tree.children(None))

    def loop_of(self, block: Any) -> Loop | None:
        """The innermost loop that contains `block`."""
        return self._innermost.get(block)

    def __iter__(self) -> Iterator[Loop]:
        return iter(list(self.tree.preorder(*reversed(self.top_level))))

    def __len__(self) -> int:
        return len(self.tree.parents)

    def __eq__(self, other: object) -> bool:
        """Whether both have the same loops with the same blocks, in whatever stored order."""
        return isinstance(other, LoopForest) and self.shape() == other.shape()

    def shape(self) -> dict[Any, tuple[Any, frozenset[Any]]]:
        """For each header, the header of the parent loop and the loop's own blocks."""
        return {
            loop._header: (parent and parent._header, frozenset(loop._own_blocks))
            for loop, parent in self.tree.parents.items()
        }

    # The edges, as they are now

    def successors(self, block: Any) -> tuple[Any, ...]:
        """The blocks that `block` may branch to, one per edge."""
        return tuple(self.host.successors(self.function, block))

    def predecessors(self, block: Any) -> list[Any]:
        """The blocks that branch to `block`, each once; unreachable ones if the host lists them."""
        if hasattr(self.host, "predecessors"):
            return list(dict.fromkeys(self.host.predecessors(self.function, block)))
        return list(dict.fromkeys(self.graph.predecessors.get(block, ())))

    def can_redirect_edge(self, source: Any, target: Any) -> bool:
        """Whether the edges from `source` to `target` may be sent through a new block."""
        if not hasattr(self.host, "can_redirect_edge"):
            return True
        return bool(self.host.can_redirect_edge(self.function, source, target))

    # Updating in place

    def add_block(self, block: Any, loop: Loop | None) -> None:
        """Make `loop` the innermost loop of `block`; None takes it out of all loops."""
        if (former := self._innermost.pop(block, None)) is not None:
            del former._own_blocks[block]
        if loop is not None:
            self._innermost[block] = loop
            loop._own_blocks[block] = None

    def update(
        self,
        domtree: DominatorTree,
        change: GraphChange,
        before_removing: Callable[[Loop], object] = lambda loop: None,
        root: Loop | None = None,
    ) -> ForestChange:
        """Catch up with the `change` that `domtree.update` found.

        A loop keeps its identity if its header still heads a loop, or else if a loop with a new
        header has taken over one of its own blocks, as after rotation. `before_removing` sees
        each vanishing loop, children first, while the forest is still as it was. If `root` is
        given and a loop appears around it, the object `root` becomes that outer loop.
        """
        self.graph = domtree.graph
        open_loops = self._loops_containing(
            [*change.touched, *change.removed, *([root._header] if root else [])]
        )
        former = {block: loop for loop in open_loops for block in loop._own_blocks}
        blocks = [block for block in former | change.touched if block in domtree]
        blocks.sort(key=domtree.tree.ranks.__getitem__)
        headers, enclosing = find_loops(domtree, blocks, partial(self._stand_in, open_loops))
        loops = self._match_loops(headers, enclosing, former)
        _keep_outermost(root, loops, enclosing)

        survivors = dict.fromkeys(loops.values())
        removed = [loop for loop in open_loops if loop not in survivors]
        removed.sort(key=self.tree.ranks.__getitem__, reverse=True)
        for loop in removed:
            before_removing(loop)
        closed = [c for loop in open_loops for c in self.tree.children(loop) if c not in open_loops]
        closed += [
            self._innermost[b] for b in enclosing if b not in former and b in self._innermost
        ]
        parents = {
            loop: loops[enclosing[header]] if header in enclosing else None
            for header, loop in [*loops.items(), *((loop._header, loop) for loop in closed)]
        }
        result = self._describe(parents, removed, open_loops)

        for block in former:
            self.add_block(block, None)
        self._assign_blocks(blocks, loops, enclosing)
        self._place_wrappers(parents, result.moved)
        self.tree.set_parents(parents)
        self._remove(removed)
        return result

    def _loops_containing(self, blocks: Iterable[Any]) -> dict[Loop, None]:
        found: dict[Loop, None] = {}
        for block in blocks:
            for loop in self.tree.ancestors(self._innermost.get(block)):
                if loop in found:
                    break
                found[loop] = None
        return found

    def _stand_in(self, open_loops: Collection[Loop], block: Any) -> Any:
        """The header of the outermost closed loop around `block`, or else `block` itself."""
        for loop in self.tree.ancestors(self._innermost.get(block)):
            if loop in open_loops:
                break
            block = loop._header
        return block

    def _match_loops(
        self, headers: list[Any], enclosing: dict[Any, Any], former: dict[Any, Loop]
    ) -> dict[Any, Loop]:
        """The loop object for each header, an old one if it can be recognized."""
        matched = {h: former[h] for h in headers if h in former and former[h]._header == h}
        taken, unmatched = set(matched.values()), set(headers).difference(matched)
        for block, loop in former.items():
            header = block if block in unmatched else enclosing.get(block)
            if header in unmatched and header not in matched and loop not in taken:
                matched[header] = loop
                taken.add(loop)
        return {header: matched.get(header) or Loop(self, header) for header in headers}

    def _describe(
        self, parents: dict[Loop, Loop | None], removed: list[Loop], edited: Collection[Loop]
    ) -> ForestChange:
        old_parents = self.tree.parents
        return ForestChange(
            added=[loop for loop in parents if loop not in old_parents],
            removed=removed,
            moved=[loop for loop, new in parents.items() if old_parents.get(loop, new) is not new],
            edited=[loop for loop in parents if loop in edited],
        )

    def _place_wrappers(self, parents: dict[Loop, Loop | None], moved: list[Loop]) -> None:
        for loop in moved:
            wrapper = parents[loop]
            is_new = wrapper is not None and wrapper not in self.tree.parents
            if wrapper is not None and is_new and parents[wrapper] is self.tree.parents[loop]:
                self.tree.insert_above(loop, wrapper)

    def _assign_blocks(
        self, blocks: list[Any], loops: dict[Any, Loop], enclosing: dict[Any, Any]
    ) -> None:
        for header, loop in loops.items():
            loop._header = header
        for block in blocks:
            loop_or_none = loops.get(block) or loops.get(enclosing.get(block))
            if loop_or_none is not None:
                self._innermost[block] = loop_or_none
                loop_or_none._own_blocks[block] = None

    def _remove(self, loops: list[Loop]) -> None:
        running = self._context and self._context.running
        for loop in loops:
            loop._epitaph = (loop.name, running[0].name if running else "an update of the forest")
        self.tree.remove(loops)


def _keep_outermost(root: Loop | None, loops: dict[Any, Loop], enclosing: dict[Any, Any]) -> None:
    """Swap the identities of `root` and the top-level loop that now contains it."""
    for header in [header for header, loop in loops.items() if loop is root]:
        outermost = header
        while outermost in enclosing:
            outermost = enclosing[outermost]
        loops[header], loops[outermost] = loops[outermost], loops[header]


class LoopAnalysis(Analysis[LoopForest]):
    """The natural loops of a function, and how they nest."""

    name = "loops"
    class_name = "LoopAnalysis"
    key = StandardKey.LOOPS

    def run(self, function: Any, analyses: AnalysisManager) -> LoopForest:
        return LoopForest(analyses.get_result(DominatorTreeAnalysis, function), analyses.context)

    def invalidate(
        self, result: LoopForest, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        # The forest needs the dominator tree only while it is built, so it may outlive it.
        return not preserved.is_preserved(LoopAnalysis, AnalysisSet.ALL_FUNCTION, AnalysisSet.CFG)

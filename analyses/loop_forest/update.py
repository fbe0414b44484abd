"""Updating a loop forest in place, after the dominator tree has caught up with an edit.

A loop that holds a block touched by the edit is *open*. Every other loop is *closed*: it keeps its
blocks and can only get another parent. `finding` runs again on the blocks of the open loops,
and steps over each closed loop as if that were one block.

Most edits lie within one loop, the *scope*, and leave it with the same blocks. The loops around the
scope then cannot tell the difference, and stay closed. They are opened only if a block drops out.
If `local_edits` can tell beforehand that none does, the scope stays closed too: it is *intact*.

The loops that were found are matched with the old objects, because cached results and the worklist
are keyed by those. A loop keeps its identity if its header still heads a loop, or else if a loop
with a new header has taken over one of its own blocks, as after rotation.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

from looppm.analyses.dominance.dominators import DominatorTree, GraphChange
from looppm.analyses.local_edits import leaves_intact
from looppm.analyses.loop_forest.finding import find_loops
from looppm.analyses.loop_forest.loop import AnyLoop, Loop

if TYPE_CHECKING:
    from looppm.analyses.loop_forest.forest import LoopForest


@dataclass
class ForestChange:
    """What an edit did to the loops."""

    added: list[AnyLoop]
    """The new loops, each before those inside it."""
    removed: list[AnyLoop]
    """The loops that are gone, each after those that were inside it."""
    moved: list[AnyLoop]
    """The loops that have another parent than before."""
    edited: list[AnyLoop]
    """The surviving loops that the edit was in. Those around them may be left out."""
    intact: AnyLoop | None
    """One of those that is known to keep its entries, exits and back edges."""
    blocks: list[Any]
    """The blocks whose loop was looked for anew."""


class ForestUpdate:
    """Works out the new forest when made, and changes the old one only in `apply`."""

    def __init__(
        self,
        forest: LoopForest[Any, Any],
        domtree: DominatorTree[Any],
        change: GraphChange,
        root: AnyLoop | None,
    ) -> None:
        self._forest = forest
        self._domtree = domtree
        self._change = change
        scope = self._innermost_around_edit()
        self._intact = scope if scope and leaves_intact(change, scope, domtree) else None
        self._scope = None if self._intact else scope
        headers = self._find_loops([]) if scope else []
        if not (self._intact or self._is_contained(headers)):
            self._scope = None
            headers = self._find_loops([root.header] if root else [])
        self._loops = self._match(headers)
        self._keep_outermost(root)
        self._parents = self._new_parents()
        self.change = self._describe()

    def apply(self) -> None:
        """Move the blocks and loops to where they now belong."""
        forest = self._forest
        absorbed = [block for block in self._enclosing if forest.loop_of(block) is self._intact]
        blocks = [*self._blocks, *absorbed]
        for block in (*self._owners, *self._change.removed, *blocks):
            forest.add_block(block, None)
        forest._adopt(blocks, self._loops, self._enclosing)
        for block in blocks:
            if forest.loop_of(block) is None:
                forest.add_block(block, self._intact)
        for loop in self.change.moved:
            self._let_wrapper_take_place_of(loop)
        forest.tree._set_parents(self._parents)
        forest._remove(self.change.removed)

    def _innermost_around_edit(self) -> AnyLoop | None:
        forest, change = self._forest, self._change
        old_blocks = [b for b in (*change.touched, *change.removed) if b not in change.added]
        loops = list(map(forest.loop_of, old_blocks))
        return reduce(forest.tree.common_ancestor, loops) if loops else None

    def _find_loops(self, also_touched: list[Any]) -> list[Any]:
        """Open the loops around the edit, up to the scope, and find the headers in their blocks."""
        forest, domtree, change = self._forest, self._domtree, self._change
        self._open: dict[AnyLoop, None] = {self._scope: None} if self._scope else {}
        for block in (*change.touched, *change.removed, *also_touched):
            for loop in forest.tree.ancestors(forest.loop_of(block)):
                if loop in self._open or loop is self._intact:
                    break
                self._open[loop] = None
        self._owners = {block: loop for loop in self._open for block in loop.own_blocks}
        self._blocks = [block for block in self._owners | change.touched if block in domtree]
        self._blocks.sort(key=domtree.tree.ranks.__getitem__)
        headers, self._enclosing = find_loops(domtree, self._blocks, self._stand_in)
        return headers

    def _is_contained(self, headers: list[Any]) -> bool:
        """Whether the scope is still a loop, and has held on to every block and child."""
        if self._scope is None or headers[:1] != [self._scope.header]:
            return False
        children = [child for loop in self._open for child in loop.children]
        members = [*self._blocks, *(child.header for child in children if child not in self._open)]
        return all(block in self._enclosing or block == headers[0] for block in members)

    def _stand_in(self, block: Any) -> Any:
        """The header of the outermost closed loop around `block`, or else `block` itself."""
        for loop in self._forest.tree.ancestors(self._forest.loop_of(block)):
            if loop in self._open or loop is self._intact:
                break
            block = loop.header
        return block

    def _match(self, headers: list[Any]) -> dict[Any, AnyLoop]:
        """The loop object for each header, an old one if it can be recognized."""
        old = {loop.header: loop for loop in self._open}
        matched = {header: old[header] for header in headers if header in old}
        taken, wanting = set(matched.values()), set(headers).difference(matched)
        for block, loop in self._owners.items():
            header = block if block in wanting or block in matched else self._enclosing.get(block)
            if header in wanting and loop not in taken:
                matched[header] = loop
                wanting.remove(header)
                taken.add(loop)
        return {header: matched.get(header) or Loop(self._forest, header) for header in headers}

    def _keep_outermost(self, root: AnyLoop | None) -> None:
        """Swap the identities of `root` and the top-level loop that now contains it."""
        loops = self._loops
        for header in [header for header, loop in loops.items() if loop is root]:
            outermost = header
            while outermost in self._enclosing:
                outermost = self._enclosing[outermost]
            loops[header], loops[outermost] = loops[outermost], loops[header]

    def _new_parents(self) -> dict[AnyLoop, Loop | None]:
        """The parent of every loop that may have a new one, outer loops first."""
        forest = self._forest
        nearby = [child for loop in self._open for child in loop.children]
        nearby += filter(None, map(forest.loop_of, self._enclosing))
        nearby = [loop for loop in nearby if loop is not self._intact]
        closed = {loop.header: loop for loop in nearby if loop not in self._open}
        around = self._scope.parent if self._scope else self._intact
        return {
            loop: self._loops.get(self._enclosing.get(header), around)
            for header, loop in (self._loops | closed).items()
        }

    def _describe(self) -> ForestChange:
        old, new = self._forest.tree.parents, self._parents
        removed = [loop for loop in self._open if loop not in new]
        return ForestChange(
            added=[loop for loop in new if loop not in old],
            removed=sorted(removed, key=self._forest.tree.ranks.__getitem__, reverse=True),
            moved=[loop for loop in new if loop in old and old[loop] is not new[loop]],
            edited=[*filter(None, [self._intact]), *(loop for loop in new if loop in self._open)],
            intact=self._intact,
            blocks=self._blocks,
        )

    def _let_wrapper_take_place_of(self, loop: AnyLoop) -> None:
        tree, wrapper = self._forest.tree, self._parents[loop]
        if wrapper is None or wrapper in tree.parents:
            return
        if self._parents[wrapper] is tree.parents[loop]:
            tree._insert_above(loop, wrapper)

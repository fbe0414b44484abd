"""The walk of a function pass over its loops, in canonical form.

A loop pipeline is the usual way to visit loops. A function pass does it itself when it needs more
than a loop pass may have: to edit two loops at once, to go outer loops first, or to compute other
analyses of the function. It has no updater, so new loops are visited only if it asks for that.
"""

from collections.abc import Iterable, Iterator
from typing import Generic

from looppm.analyses import Loop
from looppm.analyses.type_variables import BlockT, FunctionT
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.preserved import PreservedAnalyses
from looppm.loops.manager import canonicalization
from looppm.loops.standard import StandardAnalyses, standard_preserved
from looppm.loops.worklist import in_visit_order


class LoopWalk(Generic[FunctionT, BlockT]):
    """The loops of `function`, for a function pass. Loops that are deleted meanwhile are skipped.

    Making it puts the loops in canonical form, as a loop pipeline does, unless told not to.
    """

    def __init__(
        self, function: FunctionT, analyses: AnalysisManager, *, canonicalize: bool = True
    ) -> None:
        self._is_changed = False
        for pass_ in canonicalization(analyses.host).passes if canonicalize else ():
            preserved = pass_.run(function, analyses)
            if not preserved.are_all_preserved:
                analyses.invalidate(function, preserved)
                self._is_changed = True
        self.standard: StandardAnalyses[FunctionT, BlockT] = StandardAnalyses.fetch(
            function, analyses
        )
        """What the editing tools take, and keep up to date."""
        self._entered: list[Loop[FunctionT, BlockT]] = []

    def inner_first(self) -> Iterator[Loop[FunctionT, BlockT]]:
        """The loops that there are now, each after the loops inside it."""
        forest = self.standard.loops
        return (loop for loop in in_visit_order(forest, forest.top_level) if not loop.is_deleted)

    def outer_first(
        self, roots: Iterable[Loop[FunctionT, BlockT]] | None = None
    ) -> Iterator[Loop[FunctionT, BlockT]]:
        """Each of `roots`, and then the loops that are inside it once it has been visited.

        By default the roots are the top-level loops, in program order.
        """
        pending = list(self.standard.loops.top_level) if roots is None else list(roots)[::-1]
        while pending:
            loop = pending.pop()
            if loop.is_deleted:
                continue
            self._entered = [loop]
            yield loop
            for entered in reversed(self._entered):
                if not entered.is_deleted:
                    pending += reversed(entered.children)

    def continue_inside(self, loops: Iterable[Loop[FunctionT, BlockT]]) -> None:
        """Make `outer_first` go on inside `loops`, and not inside the loop that it just gave."""
        self._entered = list(loops)

    def preserved(self, is_changed: bool) -> PreservedAnalyses:
        """The pass's claim, if it kept `standard` right. Canonicalizing counts as a change too."""
        return standard_preserved() if is_changed or self._is_changed else PreservedAnalyses.all()

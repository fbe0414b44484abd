"""The loop pass manager, and the adaptor that walks a function's loops with it.

The adaptor takes one loop through the *whole* loop pipeline before it turns to the next, inner
loops first. So `loop(a,b)` is not `loop(a),loop(b)`: in the first, `a` sees an outer loop after
`b` has had the inner ones.

The contract with a loop pass:

1. Its loop is in canonical form, as far as the host allows, and it leaves every loop so.
2. It edits only its loop, the loops inside, the preheader and the exits.
3. It keeps `standard` up to date. The adaptor reports that as preserved whatever passes return.
4. It tells the updater about every loop that it adds or deletes.
"""

from __future__ import annotations

from typing import Any, Self

from looppm.analyses import Loop, LoopAnalysis, LoopNest, LoopNestAnalysis
from looppm.core.adaptors import PassAdaptor, walking
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import ContractError
from looppm.core.execution import run_pass
from looppm.core.host import EdgeSplitting, missing_methods
from looppm.core.level import Level
from looppm.core.pass_manager import FunctionPassManager, PassManager, adopted
from looppm.core.passes import Pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses, StandardKey
from looppm.loops.simplify import loop_simplify
from looppm.loops.standard import LoopProxy, StandardAnalyses
from looppm.loops.updater import LoopUpdater


class LoopPassManager(PassManager):
    """Runs loop passes and loop-nest passes on one loop, in order."""

    class_name = (
        "PassManager<Loop, LoopAnalysisManager, LoopStandardAnalysisResults &, LPMUpdater &>"
    )

    def __init__(self, *passes: Any) -> None:
        super().__init__(Level.LOOP, *passes)

    def add_pass(self, pass_: Any) -> Self:
        """Append a pass. As in LLVM, another loop manager is nested, not spliced in."""
        self.passes.append(adopted(self, pass_, Level.LOOP))
        return self

    def run(self, loop: Loop, analyses: AnalysisManager, *others: Any) -> PreservedAnalyses:
        standard, updater = others
        total = PreservedAnalyses.all()
        arguments = (loop, analyses, standard, updater)
        is_top_level = loop.parent is None
        nest = None
        for pass_ in self.passes:
            if not pass_.takes_nest:
                preserved = run_pass(pass_, loop, analyses, arguments, updater)
            elif is_top_level:
                if nest is None or updater._is_loop_nest_changed:
                    nest = LoopNest(loop.outermost)
                    updater.mark_loop_nest_changed(False)
                nest_arguments = (nest, analyses, standard, updater)
                preserved = run_pass(pass_, nest.outermost, analyses, nest_arguments, updater)
            else:
                continue
            if not preserved.are_all_preserved:
                total.intersect(preserved)
            if updater.skip_current_loop:
                break
            if loop.is_deleted:
                raise _unreported_deletion(pass_, loop)
            if nest is not None and not preserved.is_preserved(LoopNestAnalysis):
                nest = None
        return total.preserve_set(AnalysisSet.ALL_LOOP)


class FunctionToLoopPassAdaptor(PassAdaptor):
    """A function pass that puts the loops in canonical form and runs a loop pass on each."""

    def __init__(self, loop_pass: Any) -> None:
        inner = adopted(self, loop_pass, Level.LOOP)
        super().__init__(LoopPassManager(inner) if inner.takes_nest else inner)

    @property
    def _is_nest_mode(self) -> bool:
        """Whether only top-level loops are visited, since no pass wants the others."""
        inner = self.passes[0]
        return isinstance(inner, LoopPassManager) and all(p.takes_nest for p in inner.passes)

    def run(self, function: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        analyses.context.enter_function(function)
        total = run_pass(canonicalization(analyses.host), function, analyses, (function, analyses))
        if not analyses.get_result(LoopAnalysis, function):
            return total
        # As in LLVM, the bundle is computed before the proxy that hands it to passes and analyses.
        StandardAnalyses.fetch(function, analyses)
        access = analyses.get_result(LoopProxy, function)
        with walking(function, analyses, trusted=StandardKey):
            total.intersect(self._visit_loops(access.manager, access.standard))
        # Loop passes are trusted with the bundle, and each loop was invalidated after each pass.
        return total.preserve_set(AnalysisSet.ALL_LOOP).preserve(*StandardKey)

    def _visit_loops(
        self, analyses: AnalysisManager, standard: StandardAnalyses
    ) -> PreservedAnalyses:
        total = PreservedAnalyses.all()
        pass_ = self.passes[0]
        updater = LoopUpdater(analyses, standard, self._is_nest_mode)
        while (loop := updater._next_loop()) is not None:
            arguments = (loop, analyses, standard, updater)
            total.intersect(run_pass(pass_, loop, analyses, arguments, updater))
            if loop.is_deleted and not updater.skip_current_loop:
                raise _unreported_deletion(pass_, loop)
        return total


def canonicalization(host: Any) -> FunctionPassManager:
    """The passes that put loops in canonical form, as far as `host` allows."""
    if hasattr(host, "canonicalization_passes"):
        return FunctionPassManager(*host.canonicalization_passes())
    if missing_methods(host, EdgeSplitting):
        return FunctionPassManager()
    return FunctionPassManager(loop_simplify)


def _unreported_deletion(pass_: Pass, loop: Loop) -> ContractError:
    return ContractError(
        f"{pass_.name} removed loop {loop.name} from the forest without telling the updater, so "
        "the next pass would run on a loop that is gone. Call updater.mark_loop_as_deleted(loop), "
        "or give the editing tool the updater."
    )

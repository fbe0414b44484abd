"""inline and always-inline: replace calls by the code of their callees.

    define @at(%v, %i) {                        loop:
      %data = load %v                             %data = load %v
      ret (getelementptr %data, %i)     ->        %p = getelementptr %data, %i
    }                                             store 0, %p
    loop:
      %p = call @at(%v, %i)
      store 0, %p

Saving the call is the smaller gain. The larger is that other passes now see both sides of it: here,
that `%data` is invariant, and that the loop sweeps an array.

Callees are visited first, so each is priced as it is after its own inlining and simplification.
`cost` decides, `inliner` keeps the books, and `looppm.transforms.inline_call` does the edit.
"""

from looppm.analyses import CallGraph, CallGraphAnalysis, Component
from looppm.cgscc.updater import CGSCCUpdater
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import cgscc_pass, module_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Function, Module
from looppm.ir.dialect import SsaCore
from looppm.passes.ipo.inline.inliner import Inliner, Thresholds


@cgscc_pass("inline", needs=[SsaCore], class_name="InlinerPass")
def inline(
    component: Component[Function],
    analyses: AnalysisManager,
    graph: CallGraph[Function],
    updater: CGSCCUpdater[Function],
    *,
    threshold: int = 225,
    hint_threshold: int = 325,
    only_mandatory: bool = False,
) -> PreservedAnalyses:
    """Inline the calls that cost less than `threshold`, and delete the callees left unused.

    An instruction costs 5. As in LLVM, 225 suits -O1 and -O2, and 250 suits -O3. `hint_threshold`
    is for callees marked `inlinehint`. With `only_mandatory`, it takes only `alwaysinline` calls.
    """
    thresholds = None if only_mandatory else Thresholds(threshold, hint_threshold)
    inliner = Inliner(component, graph, analyses.remarks, thresholds)
    inliner.run()
    if not inliner.edited:
        return PreservedAnalyses.all()
    if inliner.unused:
        updater.sync(inliner.edited)
    for function in inliner.unused:
        updater.mark_function_as_deleted(function)
        function.module.remove_globals([function], checks=False)
    return PreservedAnalyses.none()


@module_pass("always-inline", needs=[SsaCore], class_name="AlwaysInlinerPass", required=True)
def always_inline(module: Module, analyses: AnalysisManager) -> PreservedAnalyses:
    """Inline the calls marked `alwaysinline`, whatever they cost, and delete unused callees."""
    graph: CallGraph[Function] = analyses.get_result(CallGraphAnalysis, module)
    is_changed = False
    for component in graph.bottom_up():
        inliner = Inliner(component, graph, analyses.remarks, None)
        inliner.run()
        for function in inliner.edited:
            graph.reread(function)
            is_changed = True
        for function in inliner.unused:
            graph.remove(function)
            module.remove_globals([function], checks=False)
    return PreservedAnalyses.none() if is_changed else PreservedAnalyses.all()

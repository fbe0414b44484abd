"""The call-graph pass manager, and the adaptors that lead into this level and out of it.

The module adaptor takes one component through the *whole* pipeline before it turns to the next,
callees first. So in `cgscc(inline,function(...))` a function is simplified before anything decides
whether to inline it, and simplified again with whatever was inlined into it.

The contract with a call-graph pass:

1. It edits the functions of its component. It may add functions, and delete those that are dead.
2. It tells the updater about each function that it deletes. Calls are followed without its help.
3. If it edits any other function, it invalidates that one's results and calls `updater.sync`.
"""

from typing import Any

from looppm.analyses import CallGraphAnalysis, Component
from looppm.cgscc import guards
from looppm.cgscc.proxies import CGSCCFunctionProxy, CGSCCProxy
from looppm.cgscc.updater import CGSCCUpdater
from looppm.core.adaptors import PassAdaptor, walking
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.execution import run_pass
from looppm.core.host import CallAccess
from looppm.core.level import Level
from looppm.core.pass_manager import PassManager, adopted
from looppm.core.passes import Pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses
from looppm.core.proxies import FunctionProxy


def run_on_current(
    pass_: Pass, analyses: AnalysisManager, graph: Any, updater: CGSCCUpdater[Any]
) -> PreservedAnalyses:
    """Run one pass on the updater's component, and follow its edits."""
    component = updater.current
    functions = component.functions
    analyses.inner(component)  # Only through this proxy do the functions hear of the claim.
    preserved = run_pass(pass_, component, analyses, (component, analyses, graph, updater))
    # The passes inside a container have been followed one by one.
    updater._finish_pass(pass_.name, [] if pass_.is_container else functions, preserved)
    return preserved


class CGSCCPassManager(PassManager):
    """Runs call-graph passes on one component, in order."""

    class_name = (
        "PassManager<LazyCallGraph::SCC, CGSCCAnalysisManager, "
        "LazyCallGraph &, CGSCCUpdateResult &>"
    )

    def __init__(self, *passes: Any) -> None:
        super().__init__(Level.CGSCC, *passes)

    def run(self, component: Any, analyses: AnalysisManager, *others: Any) -> PreservedAnalyses:
        graph, updater = others
        total = PreservedAnalyses.all()
        for pass_ in self.passes:
            if len(updater.current):
                total.intersect(run_on_current(pass_, analyses, graph, updater))
        updater._claims_so_far.intersect(total)
        return total.preserve_set(Level.CGSCC.all_analyses)


class ModuleToCGSCCPassAdaptor(PassAdaptor):
    """A module pass that runs a call-graph pass on each component, callees first."""

    class_name = "ModuleToPostOrderCGSCCPassAdaptor"
    needs = (CallAccess,)

    def __init__(self, cgscc_pass: Any) -> None:
        super().__init__(adopted(self, cgscc_pass, Level.CGSCC))

    def run(self, module: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        analyses.context.module = module
        access = analyses.get_result(CGSCCProxy, module)
        updater = CGSCCUpdater(access.manager, access.graph)
        total = PreservedAnalyses.all()
        with walking(module, analyses, trusted=[CallGraphAnalysis.key]):
            while (component := updater._next_component()) is not None:
                # What is known of a caller may rest on callees that have changed since.
                access.manager.invalidate(component, updater._claims_so_far)
                total.intersect(
                    run_on_current(self.passes[0], access.manager, access.graph, updater)
                )
        guards.require_present(analyses, f"a pass in {self}", list(access.graph))
        total.preserve_set(Level.CGSCC.all_analyses)
        return total.preserve(CallGraphAnalysis, CGSCCProxy, FunctionProxy)


class ShouldNotRunFunctionPassesAnalysis(Analysis[bool]):
    """A mark that lasts until the function changes. `function<no-rerun>` skips what has it."""

    name = "should-not-run-function-passes"
    class_name = "ShouldNotRunFunctionPassesAnalysis"

    def run(self, *_: Any) -> bool:
        return True


class CGSCCToFunctionPassAdaptor(PassAdaptor):
    """A call-graph pass that runs a function pass on each function of its component."""

    def __init__(
        self, function_pass: Any, *, eagerly_invalidate: bool = False, no_rerun: bool = False
    ) -> None:
        super().__init__(adopted(self, function_pass, Level.FUNCTION))
        self.level, self.name = Level.CGSCC, "CGSCCToFunctionPassAdaptor"
        options = ";".join(["eager-inv"] * eagerly_invalidate + ["no-rerun"] * no_rerun)
        self.spelling = f"function<{options}>" if options else "function"
        self._is_eager, self._skips_marked = eagerly_invalidate, no_rerun

    def run(
        self, component: Component[Any], analyses: AnalysisManager, *others: Any
    ) -> PreservedAnalyses:
        graph, updater = others
        functions, total = analyses.inner(component), PreservedAnalyses.all()
        applied = PreservedAnalyses.none() if self._is_eager else None
        with walking(component, analyses):
            for function in component.functions:
                if graph.component_of(function) is not updater.current:
                    continue  # It was split off, and will be visited with its new component.
                mark = ShouldNotRunFunctionPassesAnalysis
                if self._skips_marked and functions.get_cached_result(mark, function):
                    continue
                analyses.context.enter_function(function)
                arguments = (function, functions)
                preserved = run_pass(
                    self.passes[0], function, functions, arguments, applied=applied
                )
                if not preserved.is_preserved(CallGraphAnalysis, AnalysisSet.ALL_MODULE):
                    updater.sync([function])
                total.intersect(preserved)
        total.preserve_set(AnalysisSet.ALL_FUNCTION)
        return total.preserve(CallGraphAnalysis, CGSCCFunctionProxy)

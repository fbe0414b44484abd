"""How invalidation reaches the results of components, and those of the functions in them.

Functions have one analysis manager, whether a pass reaches them through the module or through a
component. So a function hears of invalidations from both, each by way of a proxy.
"""

from dataclasses import dataclass
from typing import Any

from looppm.analyses import CallGraph, CallGraphAnalysis, Component
from looppm.core.analysis import Analysis, AnalysisLike, Invalidator
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.cache import InnerAccess
from looppm.core.level import Level
from looppm.core.preserved import PreservedAnalyses
from looppm.core.proxies import (
    FunctionProxy,
    InnerProxy,
    disown,
    manager_between,
    relay,
    shared_manager,
)


@dataclass(eq=False)
class ComponentAccess(InnerAccess):
    """The result of the `CGSCCProxy`."""

    graph: CallGraph[Any]


class CGSCCProxy(InnerProxy):
    """Preserve this, the call graph and `FunctionProxy` in a module pass that changed no call."""

    name = key = "cgscc-proxy"
    level = Level.MODULE
    class_name = "InnerAnalysisManagerProxy<CGSCCAnalysisManager, Module>"

    def __init__(self) -> None:
        super().__init__(Level.CGSCC)

    def run(self, module: Any, analyses: AnalysisManager, *_: Any) -> ComponentAccess:
        analyses.inner(module)
        graph = analyses.get_result(CallGraphAnalysis, module)
        manager = manager_between(analyses, module, Level.CGSCC, _proxy_for, (graph,))
        return ComponentAccess(manager, graph)

    def invalidate(
        self, result: Any, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        if invalidator.invalidate(CallGraphAnalysis) or invalidator.invalidate(FunctionProxy):
            self.cleared(result)
            return True
        return super().invalidate(result, unit, preserved, invalidator)


class CGSCCFunctionProxy(Analysis[Any]):
    """Passes a component's invalidation on to its functions. It is never dropped itself."""

    name = key = "cgscc-function-proxy"
    level = Level.CGSCC
    class_name = "FunctionAnalysisManagerCGSCCProxy"
    is_checked = False

    def run(
        self, component: Component[Any], analyses: AnalysisManager, *_: Any
    ) -> "_FunctionAccess":
        return _FunctionAccess(shared_manager(analyses), component)

    def invalidate(
        self, result: Any, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        relay(result.manager, unit.functions, preserved, invalidator, Level.CGSCC)
        return False

    def cleared(self, result: Any) -> None:
        disown(result.manager, result.component.functions, Level.CGSCC)


@dataclass(eq=False)
class _FunctionAccess(InnerAccess):
    component: Component[Any]


def _proxy_for(level: Level) -> AnalysisLike[Any]:
    return CGSCCFunctionProxy if level is Level.FUNCTION else InnerProxy(level)

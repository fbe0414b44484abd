"""The inner proxy: how a module's invalidation reaches the results of its functions.

An analysis manager hears only about passes of its own level. The proxy is a result cached on the
*outer* unit, so it is asked along with the others, and it uses the question to pass the news on.
A pass that does not preserve the proxy may have added or deleted units, so that nothing cached
inside can be trusted even to answer, and the inner manager is cleared.

The loop proxy follows the same plan one level down; it lives with the loop adaptor.
"""

from dataclasses import dataclass
from typing import Any

from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.invalidation import Invalidator
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet, PreservedAnalyses


@dataclass(eq=False)
class InnerAccess:
    """An inner proxy's result."""

    manager: AnalysisManager


class FunctionProxy(Analysis[InnerAccess]):
    """Preserve this in a module pass that cleared the results of every function it deleted."""

    name = "function-proxy"
    level = Level.MODULE
    is_checked = False
    class_name = "InnerAnalysisManagerProxy<FunctionAnalysisManager, Module>"

    def run(self, module: Any, analyses: AnalysisManager) -> InnerAccess:
        return InnerAccess(analyses.context.managers[Level.FUNCTION])

    def invalidate(
        self, result: InnerAccess, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        if not preserved.is_preserved(FunctionProxy, AnalysisSet.ALL_MODULE):
            result.manager.clear_all()
            return True
        for function in result.manager.context.functions(unit):
            result.manager.relay(function, preserved, invalidator)
        return False

    def cleared(self, result: InnerAccess) -> None:
        result.manager.clear_all()

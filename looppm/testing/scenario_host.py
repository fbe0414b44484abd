"""The host that scenarios run on: bare graphs, with the same bundle of analyses as LLVM's loops."""

from typing import Any

from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.preserved import StandardKey
from looppm.hosts import GraphHost


class ScalarEvolutionStandIn(Analysis[None]):
    """Knows nothing, but comes and goes when LLVM's scalar evolution would."""

    name = "scalar-evolution"
    key = StandardKey.SCALAR_EVOLUTION

    def run(self, function: Any, analyses: AnalysisManager) -> None:
        analyses.get_result(DominatorTreeAnalysis, function)
        analyses.get_result(LoopAnalysis, function)


class ScenarioHost(GraphHost):
    """A graph has no values to evolve, but losing that analysis must still clear the loops."""

    def loop_analyses(self) -> dict[str, Any]:
        return {"scalar_evolution": ScalarEvolutionStandIn}

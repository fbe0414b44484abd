"""`require<>`, `invalidate<>` and `print<>`: passes that change nothing but the cache."""

import sys
from typing import Any

from looppm.core.analysis import AnalysisLike
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses

_LLVM_TEMPLATE_ARGUMENTS = {
    Level.MODULE: "llvm::Module, llvm::AnalysisManager<Module>",
    Level.CGSCC: "llvm::LazyCallGraph::SCC, llvm::AnalysisManager<LazyCallGraph::SCC, "
    "LazyCallGraph &>, llvm::LazyCallGraph &, llvm::CGSCCUpdateResult &",
    Level.FUNCTION: "llvm::Function, llvm::AnalysisManager<Function>",
    Level.LOOP: "llvm::Loop, llvm::AnalysisManager<Loop, LoopStandardAnalysisResults &>, "
    "llvm::LoopStandardAnalysisResults &, llvm::LPMUpdater &",
}


class RequireAnalysisPass(Pass):
    """Compute an analysis, so that later passes, inner ones too, find it in the cache."""

    def __init__(self, analysis: AnalysisLike[Any]) -> None:
        self.analysis = analysis
        self.name = f"require<{analysis.name}>"
        self.level = analysis.level
        arguments = _LLVM_TEMPLATE_ARGUMENTS.get(self.level, self.level.name)
        self.class_name = f"RequireAnalysisPass<{_qualified_name(analysis)}, {arguments}>"
        # LLVM has separate versions for loops and components, which nobody marked as required.
        self.is_required = self.level not in (Level.LOOP, Level.CGSCC)

    def run(self, unit: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        analyses.get_result(self.analysis, unit)
        return PreservedAnalyses.all()


class PrintAnalysisPass(Pass):
    """Print the result of an analysis that has no printer of its own."""

    is_required = True

    def __init__(self, analysis: AnalysisLike[Any]) -> None:
        self.analysis = analysis
        self.name = f"print<{analysis.name}>"
        self.level = analysis.level

    def run(self, unit: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        result = analyses.get_result(self.analysis, unit)
        where = analyses.describe(unit)
        print(f"{self.analysis.name} on {where}: {result}", file=sys.stderr)
        return PreservedAnalyses.all()


class InvalidateAnalysisPass(Pass):
    """Drop the result of one analysis."""

    def __init__(self, analysis: AnalysisLike[Any]) -> None:
        self.analysis = analysis
        self.name = f"invalidate<{analysis.name}>"
        self.level = analysis.level
        self.class_name = f"InvalidateAnalysisPass<{_qualified_name(analysis)}>"

    def run(self, *_: Any) -> PreservedAnalyses:
        return PreservedAnalyses.all().abandon(self.analysis)


class InvalidateAllAnalysesPass(Pass):
    """Claim to have preserved nothing."""

    name = "invalidate<all>"
    class_name = "InvalidateAllAnalysesPass"

    def __init__(self, level: Level) -> None:
        self.level = level

    def run(self, *_: Any) -> PreservedAnalyses:
        return PreservedAnalyses.none()


def _qualified_name(analysis: AnalysisLike[Any]) -> str:
    return f"llvm::{analysis.class_name}" if analysis.class_name else analysis.name

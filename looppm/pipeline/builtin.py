"""The passes and analyses that every pipeline can name."""

from typing import Any

from looppm import passes
from looppm.analyses import (
    AliasAnalysis,
    BlockFrequencyAnalysis,
    BranchProbabilityAnalysis,
    CallGraphAnalysis,
    DominatorTreeAnalysis,
    LoopAnalysis,
    PostDominatorTreeAnalysis,
)
from looppm.analyses.dependence import DependenceAnalysis
from looppm.analyses.scalar_evolution import ScalarEvolutionAnalysis
from looppm.cgscc.manager import ShouldNotRunFunctionPassesAnalysis
from looppm.core.analysis import AnalysisLike
from looppm.llvm.openmp import loop_parallelize
from looppm.llvm.opt.delegation import LLVMPass
from looppm.passes import no_op

PASSES = [*(getattr(passes, name) for name in passes.__all__), loop_parallelize, *no_op.PASSES]
PASSES.append(LLVMPass())

ANALYSES: list[AnalysisLike[Any]] = [
    AliasAnalysis,
    CallGraphAnalysis,
    BlockFrequencyAnalysis,
    BranchProbabilityAnalysis,
    DependenceAnalysis,
    DominatorTreeAnalysis,
    LoopAnalysis,
    PostDominatorTreeAnalysis,
    ScalarEvolutionAnalysis,
    ShouldNotRunFunctionPassesAnalysis,
    *no_op.ANALYSES,
]

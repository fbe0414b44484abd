"""The passes and analyses that every pipeline can name."""

from typing import Any

from looppm import passes
from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis
from looppm.core.analysis import AnalysisLike
from looppm.passes import no_op

PASSES = [*(getattr(passes, name) for name in passes.__all__), *no_op.PASSES]

ANALYSES: list[AnalysisLike[Any]] = [DominatorTreeAnalysis, LoopAnalysis, *no_op.ANALYSES]

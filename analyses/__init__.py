"""Analyses that read IR and never edit it."""

from looppm.analyses import loop_facts
from looppm.analyses.aliasing import AliasAnalysis, Aliasing, AliasResult
from looppm.analyses.dominators import DominatorTree, DominatorTreeAnalysis
from looppm.analyses.forest import LoopAnalysis, LoopForest
from looppm.analyses.loop import Loop
from looppm.analyses.must_execute import MustExecute
from looppm.analyses.nest import LoopNest, LoopNestAnalysis
from looppm.analyses.orders import postorder, reverse_postorder
from looppm.analyses.post_dominators import PostDominatorTree, PostDominatorTreeAnalysis
from looppm.ir.pointers import Location

__all__ = [
    "AliasAnalysis",
    "AliasResult",
    "Aliasing",
    "DominatorTree",
    "DominatorTreeAnalysis",
    "Location",
    "Loop",
    "LoopAnalysis",
    "LoopForest",
    "LoopNest",
    "LoopNestAnalysis",
    "MustExecute",
    "PostDominatorTree",
    "PostDominatorTreeAnalysis",
    "loop_facts",
    "postorder",
    "reverse_postorder",
]

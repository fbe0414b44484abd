"""Analyses that read IR and never edit it."""

from looppm.analyses import costs, loop_facts
from looppm.analyses.calls.graph import CallGraph, CallGraphAnalysis, Component
from looppm.analyses.conditions import joined_by
from looppm.analyses.dataflow.liveness import Liveness, LivenessAnalysis
from looppm.analyses.dataflow.reaching_definitions import ReachingDefinitions
from looppm.analyses.dataflow.solver import Solution, solve_backward, solve_forward
from looppm.analyses.dominance.dominators import DominatorTree, DominatorTreeAnalysis, GraphChange
from looppm.analyses.dominance.frontiers import dominance_frontiers, iterated_frontier
from looppm.analyses.dominance.graph import ControlFlowGraph
from looppm.analyses.dominance.post_dominators import PostDominatorTree, PostDominatorTreeAnalysis
from looppm.analyses.dominance.tree import Tree
from looppm.analyses.frequency.frequencies import BlockFrequencyAnalysis, frequencies_in
from looppm.analyses.frequency.probabilities import BranchProbabilities, BranchProbabilityAnalysis
from looppm.analyses.induction import (
    CountedLoop,
    ExitTest,
    Induction,
    InductionVariable,
    Reduction,
    TurningPoint,
)
from looppm.analyses.loop_forest.forest import LoopAnalysis, LoopForest
from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.loop_forest.nest import LoopNest, LoopNestAnalysis
from looppm.analyses.memory.addresses import Address, Term, range_of
from looppm.analyses.memory.aliasing import AliasAnalysis, Aliasing, AliasResult
from looppm.analyses.memory.dereferencing import is_dereferenceable
from looppm.analyses.must_execute import MustExecute
from looppm.analyses.orders import (
    Search,
    depth_first_search,
    known_blocks,
    postorder,
    reverse_postorder,
)
from looppm.analyses.value_numbers import computation_key, is_repeatable
from looppm.analyses.variables import Assignments
from looppm.analyses.verifier import verify_function
from looppm.ir.pointers import AccessType, Footprint, Location, Pointee, Reach, Region, Scope, Tags

__all__ = [
    "AccessType",
    "Address",
    "AliasAnalysis",
    "AliasResult",
    "Aliasing",
    "Assignments",
    "BlockFrequencyAnalysis",
    "BranchProbabilities",
    "BranchProbabilityAnalysis",
    "CallGraph",
    "CallGraphAnalysis",
    "Component",
    "ControlFlowGraph",
    "CountedLoop",
    "DominatorTree",
    "DominatorTreeAnalysis",
    "ExitTest",
    "Footprint",
    "GraphChange",
    "Induction",
    "InductionVariable",
    "Liveness",
    "LivenessAnalysis",
    "Location",
    "Loop",
    "LoopAnalysis",
    "LoopForest",
    "LoopNest",
    "LoopNestAnalysis",
    "MustExecute",
    "Pointee",
    "PostDominatorTree",
    "PostDominatorTreeAnalysis",
    "Reach",
    "ReachingDefinitions",
    "Reduction",
    "Region",
    "Scope",
    "Search",
    "Solution",
    "Tags",
    "Term",
    "Tree",
    "TurningPoint",
    "computation_key",
    "costs",
    "depth_first_search",
    "dominance_frontiers",
    "frequencies_in",
    "is_dereferenceable",
    "is_repeatable",
    "iterated_frontier",
    "joined_by",
    "known_blocks",
    "loop_facts",
    "postorder",
    "range_of",
    "reverse_postorder",
    "solve_backward",
    "solve_forward",
    "verify_function",
]

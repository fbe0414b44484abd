# lazy-loader reads only relative imports, which ruff resolves by the folder's name.
# ruff: noqa: TID251

from . import costs, loop_facts
from .calls.graph import CallGraph, CallGraphAnalysis, Component
from .conditions import joined_by
from .dataflow.liveness import Liveness, LivenessAnalysis
from .dataflow.reaching_definitions import ReachingDefinitions
from .dataflow.solver import Solution, solve_backward, solve_forward
from .dominance.dominators import DominatorTree, DominatorTreeAnalysis, GraphChange
from .dominance.frontiers import dominance_frontiers, iterated_frontier
from .dominance.graph import ControlFlowGraph
from .dominance.post_dominators import PostDominatorTree, PostDominatorTreeAnalysis
from .dominance.tree import Tree
from .frequency.frequencies import BlockFrequencyAnalysis, frequencies_in
from .frequency.probabilities import BranchProbabilities, BranchProbabilityAnalysis
from .induction import (
    CountedLoop,
    ExitTest,
    Induction,
    InductionVariable,
    Reduction,
    TurningPoint,
)
from .loop_forest.forest import LoopAnalysis, LoopForest
from .loop_forest.loop import Loop
from .loop_forest.nest import LoopNest, LoopNestAnalysis
from .memory import AccessType, Footprint, Location, Pointee, Reach, Region, Scope, Tags
from .memory.addresses import Address, Term, range_of
from .memory.aliasing import AliasAnalysis, Aliasing, AliasResult
from .memory.dereferencing import is_dereferenceable
from .must_execute import MustExecute
from .orders import (
    Search,
    depth_first_search,
    known_blocks,
    postorder,
    reverse_postorder,
)
from .value_numbers import computation_key, is_repeatable
from .variables import Assignments
from .verifier import verify_function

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

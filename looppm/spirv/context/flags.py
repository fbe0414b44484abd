"""Sets of the context's analyses, and the claims that they stand for.

Each flag names one ordinary analysis. Nothing here remembers what is valid: a set is turned into a
`PreservedAnalyses`, and the analysis managers do the rest.
"""

from __future__ import annotations

from enum import Flag, auto
from typing import Any

from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis, PostDominatorTreeAnalysis
from looppm.analyses.dataflow.liveness import LivenessAnalysis
from looppm.analyses.dominance.graph import ControlFlowGraphAnalysis
from looppm.analyses.scalar_evolution import ScalarEvolutionAnalysis
from looppm.analyses.value_numbers import ValueNumberAnalysis
from looppm.core.analysis import AnalysisLike, module_analysis
from looppm.core.level import Level
from looppm.core.preserved import PreservedAnalyses
from looppm.core.proxies import FunctionProxy
from looppm.spirv.context import views
from looppm.spirv.context.def_use import DefUseAnalysis
from looppm.spirv.context.structured_cfg import StructuredCFGAnalysis


class Analyses(Flag):
    """A set of analyses. Combine sets with `|`, `&` and `~`."""

    NONE = 0
    DEF_USE = auto()
    INSTRUCTION_TO_BLOCK = auto()
    ID_TO_FUNCTION = auto()
    NAMES = auto()
    DECORATIONS = auto()
    TYPES = auto()
    CONSTANTS = auto()
    DEBUG_INFO = auto()
    CFG = auto()
    DOMINATORS = auto()
    POST_DOMINATORS = auto()
    STRUCTURED_CFG = auto()
    LOOPS = auto()
    SCALAR_EVOLUTION = auto()
    VALUE_NUMBERS = auto()
    LIVENESS = auto()
    ALL = (1 << 16) - 1

    def preserved(self) -> PreservedAnalyses:
        """The claim of a pass that changed the module and kept these right.

        It leaves out any that depend on one that is not among them.
        """
        kept = analyses_of(~with_dependents(~self))
        if any(analysis.level is Level.FUNCTION for analysis in kept):
            kept.append(FunctionProxy)
        return PreservedAnalyses.none().preserve(*kept)


ANALYSES: dict[Analyses, AnalysisLike[Any]] = {
    Analyses.DEF_USE: DefUseAnalysis,
    Analyses.INSTRUCTION_TO_BLOCK: views.INSTRUCTION_TO_BLOCK,
    Analyses.ID_TO_FUNCTION: views.ID_TO_FUNCTION,
    Analyses.NAMES: views.NAMES,
    Analyses.DECORATIONS: views.DECORATIONS,
    Analyses.TYPES: views.TYPES,
    Analyses.CONSTANTS: views.CONSTANTS,
    Analyses.DEBUG_INFO: views.DebugInfoAnalysis,
    Analyses.CFG: ControlFlowGraphAnalysis,
    Analyses.DOMINATORS: DominatorTreeAnalysis,
    Analyses.POST_DOMINATORS: PostDominatorTreeAnalysis,
    Analyses.STRUCTURED_CFG: StructuredCFGAnalysis,
    Analyses.LOOPS: LoopAnalysis,
    Analyses.SCALAR_EVOLUTION: ScalarEvolutionAnalysis,
    Analyses.VALUE_NUMBERS: ValueNumberAnalysis,
    Analyses.LIVENESS: LivenessAnalysis,
}

WITHOUT_BODIES = {
    flag: module_analysis(f"{analysis.name}-of-no-function")(lambda module, analyses: ())
    for flag, analysis in ANALYSES.items()
    if analysis.level is Level.FUNCTION
}
"""In a module without code, a function analysis has no results, yet it can be valid or not.
There the empty set of its results is cached on the module."""

# Each row comes after those that list its key, so one sweep finds all that follows from a set.
_DEPENDENTS = {
    Analyses.TYPES: Analyses.CONSTANTS | Analyses.DEBUG_INFO,
    Analyses.CFG: Analyses.DOMINATORS | Analyses.STRUCTURED_CFG | Analyses.LOOPS,
    Analyses.DOMINATORS: Analyses.POST_DOMINATORS | Analyses.SCALAR_EVOLUTION,
    Analyses.LOOPS: Analyses.SCALAR_EVOLUTION | Analyses.LIVENESS,
}


def with_dependents(flags: Analyses) -> Analyses:
    """`flags`, and all that go when they do."""
    for flag, dependents in _DEPENDENTS.items():
        if flag in flags:
            flags |= dependents
    return flags


def with_dependencies(flags: Analyses) -> Analyses:
    """`flags`, and all that take one of them along when they go."""
    for flag, dependents in reversed(_DEPENDENTS.items()):
        if flags & dependents:
            flags |= flag
    return flags


def analyses_of(flags: Analyses) -> list[AnalysisLike[Any]]:
    """Every analysis under which a result for one of `flags` may be cached."""
    return [table[flag] for flag in flags for table in (ANALYSES, WITHOUT_BODIES) if flag in table]

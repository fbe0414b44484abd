"""Passes and analyses that do nothing, for watching the managers at work."""

from typing import Any

from looppm.core.analysis import Analysis
from looppm.core.level import Level
from looppm.core.passes import cgscc_pass, function_pass, loop_nest_pass, loop_pass, module_pass
from looppm.core.preserved import PreservedAnalyses


def _do_nothing(unit: Any, analyses: Any, standard: Any = None, updater: Any = None) -> Any:
    """Do nothing, and preserve everything."""
    return PreservedAnalyses.all()


class _NoOpAnalysis(Analysis[None]):
    """Compute nothing."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.name = f"no-op-{level}"
        self.class_name = f"NoOp{level.title_case}Analysis"

    def run(self, *_: Any) -> None:
        return None


PASSES = [
    module_pass("no-op-module", class_name="NoOpModulePass")(_do_nothing),
    cgscc_pass("no-op-cgscc", class_name="NoOpCGSCCPass")(_do_nothing),
    function_pass("no-op-function", class_name="NoOpFunctionPass")(_do_nothing),
    loop_pass("no-op-loop", class_name="NoOpLoopPass")(_do_nothing),
    loop_nest_pass("no-op-loopnest", class_name="NoOpLoopNestPass")(_do_nothing),
]

ANALYSES = [_NoOpAnalysis(level) for level in dict.fromkeys(each.level for each in PASSES)]

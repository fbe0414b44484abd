"""A manager that claims only what its passes changed between them.

Passes undo each other's work: loop-simplify and lcssa add blocks and phis, which simplifycfg and
instsimplify take away again. Each is right to report a change, but the sum of their reports would
say that `default` changes a function on which it has nothing left to do.

So the function is compared with what it was. It must have the same text, and consist of the same
objects, since an analysis of the module may hold on to them. The function's own analyses need no
such care: they were invalidated after each pass.
"""

from typing import Any

from looppm import ir
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.pass_manager import FunctionPassManager
from looppm.core.preserved import PreservedAnalyses
from looppm.pipeline.fingerprint import Fingerprint


class NetChangeManager(FunctionPassManager):
    """Runs function passes in order, and preserves everything if the function ends as it began."""

    def run(self, function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        before, text = Fingerprint(analyses.host, function), _text(function)
        preserved = super().run(function, analyses)
        if preserved.are_all_preserved or before.is_opaque:
            return preserved
        is_same = Fingerprint.of(analyses.host, function, before) is before
        return PreservedAnalyses.all() if is_same and _text(function) == text else preserved


def _text(function: Any) -> str | None:
    """On the SSA core a fingerprint leaves out metadata, names and the order of blocks."""
    return function.dialect.function_text(function) if isinstance(function, ir.Function) else None

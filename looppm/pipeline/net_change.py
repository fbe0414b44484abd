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
from looppm.core.level import Level
from looppm.core.pass_manager import FunctionPassManager
from looppm.core.preserved import PreservedAnalyses
from looppm.pipeline.fingerprint import Fingerprint


class Likeness:
    """What a module or function is like now, for telling later whether it is the same."""

    def __init__(self, analyses: AnalysisManager, unit: Any) -> None:
        self._analyses = analyses
        self._unit = unit
        self._states = [Fingerprint(analyses.host, each) for each in self._functions()]
        self._text = _text(unit)

    def is_restored(self) -> bool:
        """Whether it was edited, and the edits were undone. Only the SSA core shows that."""
        versions = [(state.version, state.function) for state in self._states]
        is_edited = any(old is not None and old != function.version for old, function in versions)
        return is_edited and self.is_unchanged()

    def is_unchanged(self) -> bool:
        """Whether it is certain to be as it was. A host that shows only edges leaves that open."""
        host, states = self._analyses.host, self._states
        return (
            list(map(id, self._functions())) == [id(state.function) for state in states]
            and not any(state.is_opaque for state in states)
            and all(Fingerprint.of(host, state.function, state) is state for state in states)
            and _text(self._unit) == self._text
        )

    def _functions(self) -> list[Any]:
        is_module = self._analyses.level is Level.MODULE
        return self._analyses.context.functions(self._unit) if is_module else [self._unit]


class NetChangeManager(FunctionPassManager):
    """Runs function passes in order, and preserves everything if the function ends as it began."""

    def run(self, function: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        before = Likeness(analyses, function)
        preserved = super().run(function, analyses)
        if preserved.are_all_preserved or before.is_unchanged():
            return PreservedAnalyses.all()
        return preserved


def _text(unit: Any) -> str | None:
    """On the SSA core a fingerprint leaves out globals, metadata, names and the order of blocks."""
    if isinstance(unit, ir.Module):
        return unit.dialect.module_text(unit)
    return unit.dialect.function_text(unit) if isinstance(unit, ir.Function) else None

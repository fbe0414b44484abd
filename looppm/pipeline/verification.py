"""`verify<A>`: comparing the cached result of an analysis with a fresh one.

A lazy analysis such as scalar evolution notices edits by itself. It can be wrong only if what it
was computed from is, so those results are compared too.
"""

from collections.abc import Iterable
from typing import Any

from looppm.analyses.comparison import first_difference
from looppm.core.analysis import AnalysisLike
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import VerificationError
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses, StandardKey, key_of
from looppm.core.store import ResultStore


class VerifyAnalysisPass(Pass):
    """Stop the pipeline if the cached result of an analysis is wrong."""

    is_required = True

    def __init__(self, analysis: AnalysisLike[Any]) -> None:
        self.analysis = analysis
        self.name = f"verify<{analysis.name}>"
        self.level = analysis.level
        if analysis.class_name:
            self.class_name = analysis.class_name.removesuffix("Analysis") + "VerifierPass"

    def run(self, unit: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        analyses.get_result(self.analysis, unit)
        if problem := stale_result(analyses, unit, [self.analysis]):
            raise VerificationError(problem)
        return PreservedAnalyses.all()


def stale_result(
    manager: ResultStore, unit: Any, analyses: Iterable[AnalysisLike[Any]]
) -> str | None:
    """Say what is wrong with the cached results of `analyses` for `unit`, or return None."""
    entries, wanted = manager.entries(unit), set(map(key_of, analyses))
    for entry in reversed(entries):  # Each comes after those that it was computed from.
        if key_of(entry.analysis) in wanted:
            wanted.update(entry.dependencies)
    if StandardKey.LOOPS in wanted:
        wanted.add(StandardKey.DOMTREE)  # Loops found in a stale tree would confirm the stale ones.
    for entry in entries:
        if key_of(entry.analysis) not in wanted or not entry.instance.is_checked:
            continue
        with manager.recomputed(entry) as fresh:
            difference = first_difference(entry.result, fresh)
            if difference and not entry.instance.is_weaker(entry.result, fresh):
                return (
                    f"the cached {entry.analysis.name} of {manager.describe(unit)} is wrong: "
                    f"{difference}.\nA pass that preserves it must keep it up to date."
                )
    return None

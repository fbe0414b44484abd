"""Adaptors: passes of one level that run a pass on each of the units inside.

The contract with the inner pass is that it edits only the unit it is given. Each unit is
invalidated as soon as the pass is done with it, so the adaptor can say that whatever is left at the
inner level is valid. What the pass claimed about outer levels is intersected and handed up.
"""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import PipelineError
from looppm.core.events import ClearReason
from looppm.core.execution import run_pass
from looppm.core.level import Level
from looppm.core.pass_manager import Container, adopted
from looppm.core.passes import as_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.core.proxies import InnerProxy
from looppm.core.walks import Walk


class PassAdaptor(Container):
    """A pass of the parent level that runs `inner_pass` on each unit of the level of that."""

    def __init__(self, inner_pass: Any) -> None:
        inner = as_pass(inner_pass)
        if inner.level.parent is None:
            raise PipelineError(f"{inner.name} is a module pass, which needs no adaptor")
        self.passes = [inner]
        self.level = inner.level.parent
        self.name = f"{self.level.title_case}To{inner.level.title_case}PassAdaptor"
        self.spelling = inner.level.name
        self._inner_level = inner.level

    def run(self, unit: Any, analyses: AnalysisManager, *others: Any) -> PreservedAnalyses:
        level = self._inner_level
        inner = analyses.inner(unit, level)
        units = self._units(unit, analyses, inner)
        preserved = PreservedAnalyses.all()
        with walking(unit, analyses):
            for each in units:
                preserved.intersect(self._run_on(each, inner, others))
        return preserved.preserve_set(level.all_analyses).preserve(InnerProxy(level))

    def _units(self, unit: Any, analyses: AnalysisManager, inner: AnalysisManager) -> Iterable[Any]:
        """The units as they are now. Those that earlier passes did away with lose their results."""
        level = self._inner_level
        if level.units is None:
            raise PipelineError(f"the {level} level lists no units; use its own adaptor")
        units = {id(each): each for each in level.units(unit, analyses)}
        for each in inner.units():
            if id(each) not in units:
                inner.clear(each, ClearReason.UNIT_GONE)
        return units.values()

    def _run_on(
        self, unit: Any, analyses: AnalysisManager, others: tuple[Any, ...]
    ) -> PreservedAnalyses:
        return run_pass(self.passes[0], unit, analyses, (unit, analyses, *others))


class ModuleToFunctionPassAdaptor(PassAdaptor):
    """A module pass that runs a function pass on each function with a body, in module order.

    With `eagerly_invalidate`, a function's results are dropped as soon as it is done, which saves
    memory when no later pass wants them.
    """

    def __init__(self, function_pass: Any, *, eagerly_invalidate: bool = False) -> None:
        super().__init__(adopted(self, function_pass, Level.FUNCTION))
        self._is_eager = eagerly_invalidate
        self.spelling = "function<eager-inv>" if eagerly_invalidate else "function"

    def run(self, module: Any, analyses: AnalysisManager, *_: Any) -> PreservedAnalyses:
        analyses.context.module = module
        return super().run(module, analyses)

    def _units(self, unit: Any, analyses: AnalysisManager, inner: AnalysisManager) -> Iterable[Any]:
        # Declarations have results too, and a pass that deletes a function clears it.
        assert Level.FUNCTION.units is not None
        return Level.FUNCTION.units(unit, analyses)

    def _run_on(
        self, unit: Any, analyses: AnalysisManager, others: tuple[Any, ...]
    ) -> PreservedAnalyses:
        analyses.context.enter_function(unit)
        applied = PreservedAnalyses.none() if self._is_eager else None
        return run_pass(self.passes[0], unit, analyses, (unit, analyses), applied=applied)


@contextmanager
def walking(
    unit: Any, analyses: AnalysisManager, trusted: Iterable[Hashable] = ()
) -> Iterator[None]:
    """Note that passes run inside `unit`, which hears their claims only afterward."""
    walks = analyses.context._walks
    walks.append(Walk(analyses, unit, frozenset(trusted)))
    try:
        yield
    finally:
        walks.pop()

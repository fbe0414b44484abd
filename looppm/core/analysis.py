"""Analyses: computations whose results are cached until a pass makes them wrong.

An analysis is a decorated function, a subclass of `Analysis`, or an instance of one. It needs no
registering, because the object itself is the key in the cache. Its name serves `require<>`,
`invalidate<>` and messages.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from looppm.core.level import Level
from looppm.core.pickling import picklable, stand_in_for, unpickled, wrapper_of
from looppm.core.preserved import AnalysisSet, Keyed, PreservedAnalyses

Result = TypeVar("Result")


class Invalidator(Protocol):
    """Given to `Analysis.invalidate`, to ask about other results of the same unit."""

    def invalidate(self, analysis: AnalysisLike[Any]) -> bool:
        """Whether the cached result of `analysis` is about to be dropped."""

    def is_claimed(self, *covering: str) -> bool:
        """Whether the pass preserved the analysis being asked, by name or by a `covering` set."""


class Analysis(Keyed, Generic[Result]):
    """The base of analyses. A subclass sets `level` and defines `run`.

    `run` takes `(unit, analyses)`, and for a loop also `standard`. Whatever it fetches about its
    own unit, or through `analyses.outer`, is recorded as a dependency: when that goes, so does
    this result. Overriding `invalidate` turns recording off and gives LLVM's manual control.
    """

    name: str = ""
    """What `require<>` and messages call it; by default the name of its class."""
    level: Level = Level.FUNCTION
    """The kind of unit that it runs on."""
    class_name: str = ""
    """What `-debug-pass-manager` calls it, if not `name`."""
    depends_only_on_cfg: bool = False
    """Whether the result survives a pass that preserves `AnalysisSet.CFG`."""
    may_be_read_stale: bool = False
    """Whether an inner pass may read the result after an earlier one did not preserve it."""
    is_checked: bool = True
    """Whether the checker compares cached results with fresh ones."""
    run: Callable[..., Result]
    """Computes the result."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = cls.name or cls.__name__

    def invalidate(
        self, result: Result, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        """Whether `result` must be dropped after a pass that claimed `preserved`."""
        return not invalidator.is_claimed(*sets_covering(self))

    def is_weaker(self, cached: Result, fresh: Result) -> bool:
        """For the checker: whether `cached`, though it differs from `fresh`, is still true."""
        return False

    def cleared(self, result: Result) -> None:
        """Called when `result` has been dropped without being asked."""

    @property
    def records_dependencies(self) -> bool:
        """Whether the manager tracks what it fetches: so unless `invalidate` is overridden."""
        return type(self).invalidate is Analysis.invalidate

    def __repr__(self) -> str:
        return f"<{self.level} analysis {self.name}>"


AnalysisLike: TypeAlias = Analysis[Result] | type[Analysis[Result]]


def sets_covering(analysis: Analysis[Any]) -> tuple[str, ...]:
    """The sets that a pass can preserve to keep `analysis` without naming it."""
    whole_level = analysis.level.all_analyses
    return (whole_level, AnalysisSet.CFG) if analysis.depends_only_on_cfg else (whole_level,)


def is_analysis(candidate: Any) -> bool:
    """Whether `candidate` can be given to `get_result`."""
    owner = candidate if isinstance(candidate, type) else type(candidate)
    return issubclass(owner, Analysis) and hasattr(candidate, "run")


class Substitute(Analysis[Any]):
    """Computes the result of `original` in another way. It is dropped when that would be."""

    is_checked = False

    def __init__(self, original: AnalysisLike[Any], run: Callable[..., Any]) -> None:
        self._original = original() if isinstance(original, type) else original
        self.name = original.name
        self.level = original.level
        self.depends_only_on_cfg = original.depends_only_on_cfg
        self.may_be_read_stale = original.may_be_read_stale
        self.run = run

    def invalidate(
        self, result: Any, unit: Any, preserved: PreservedAnalyses, invalidator: Invalidator
    ) -> bool:
        return self._original.invalidate(result, unit, preserved, invalidator)

    @property
    def records_dependencies(self) -> bool:
        return self._original.records_dependencies


class _DecoratedAnalysis(Analysis[Result]):
    def __init__(
        self,
        name: str,
        level: Level,
        run: Callable[..., Result],
        depends_only_on_cfg: bool,
        may_be_read_stale: bool,
        is_weaker: Callable[[Any, Any], bool] | None,
    ) -> None:
        self.name = name
        self.level = level
        self.run = run
        self.depends_only_on_cfg = depends_only_on_cfg
        self.may_be_read_stale = may_be_read_stale
        self._is_weaker = is_weaker
        self.__doc__ = run.__doc__

    def is_weaker(self, cached: Result, fresh: Result) -> bool:
        return self._is_weaker is not None and self._is_weaker(cached, fresh)

    @functools.cached_property
    def _stand_in(self) -> Callable[..., Result]:
        return stand_in_for(self.run)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = (self.depends_only_on_cfg, self.may_be_read_stale, self._is_weaker)
        return _unpickled, (self.name, self.level, picklable(self.run), *settings)


def _unpickled(name: str, level: Level, run: Callable[..., Any], *fields: Any) -> Analysis[Any]:
    """An analysis is its own key in the cache, so one that this process has is not made again."""
    known = wrapper_of(run)
    if isinstance(known, _DecoratedAnalysis) and (known.name, known.level) == (name, level):
        return known
    return _DecoratedAnalysis(name, level, unpickled(run), *fields)


class AnalysisDecorator:
    """Makes the analyses of one level: `loop_analysis` is `AnalysisDecorator(Level.LOOP)`.

    The keywords mean what they mean on `Analysis`.
    """

    def __init__(self, level: Level) -> None:
        self._level = level

    def __call__(
        self,
        name: str,
        *,
        depends_only_on_cfg: bool = False,
        may_be_read_stale: bool = False,
        is_weaker: Callable[[Any, Any], bool] | None = None,
    ) -> Callable[[Callable[..., Result]], Analysis[Result]]:
        if not isinstance(name, str):
            raise TypeError(f'an analysis needs a name: write @{self._level}_analysis("name")')
        return lambda run: _DecoratedAnalysis(
            name, self._level, run, depends_only_on_cfg, may_be_read_stale, is_weaker
        )


module_analysis = AnalysisDecorator(Level.MODULE)
"""Turn `run(module, analyses)` into an analysis."""

cgscc_analysis = AnalysisDecorator(Level.CGSCC)
"""Turn `run(component, analyses, graph)` into an analysis."""

function_analysis = AnalysisDecorator(Level.FUNCTION)
"""Turn `run(function, analyses)` into an analysis."""

loop_analysis = AnalysisDecorator(Level.LOOP)
"""Turn `run(loop, analyses, standard)` into an analysis."""

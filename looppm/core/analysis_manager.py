"""The analysis manager: a cache of analysis results for all the units of one level.

`get_result` computes a result the first time and remembers it. After each pass, `invalidate` shows
the pass's claim to the results of the unit it ran on, and drops those that say they are stale.
The same class serves modules, functions and loops; `proxies` connects the three.

Invariant: a result is cached after everything it fetched, and a result with recorded
dependencies never outlives them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn, cast

from looppm.core import events
from looppm.core.analysis import AnalysisLike, Result
from looppm.core.cache import Entry, UnitCache
from looppm.core.context import Context
from looppm.core.errors import ContractError
from looppm.core.invalidation import Invalidator
from looppm.core.level import Level
from looppm.core.preserved import ALL_AT_LEVEL, PreservedAnalyses, key_of
from looppm.core.remarks import Remarks

_READ_OUTER = (
    "read it with analyses.outer.get_cached_result(...), and have the pipeline compute it first. "
    "Before a loop pipeline, write loop-simplify,lcssa,require<...>, or canonicalizing may drop it."
)


class AnalysisManager:
    """What passes and analyses receive as `analyses`. `AnalysisManagers` makes all three."""

    def __init__(
        self,
        level: Level,
        context: Context,
        outer: AnalysisManager | None = None,
        inner_proxy: AnalysisLike[Any] | None = None,
        extra_arguments: Callable[[Any], tuple[Any, ...]] = lambda unit: (),
    ) -> None:
        self.level = level
        """The kind of unit whose results it holds."""
        self.context = context
        self.remarks = Remarks(context)
        """Where a pass reports what it did or declined."""
        self._outer = None if outer is None else OuterProxy(outer, self)
        self._inner_proxy = inner_proxy
        self._extra_arguments = extra_arguments
        self._all_at_level = ALL_AT_LEVEL[level]
        self._caches: dict[int, UnitCache] = {}
        context.managers[level] = self

    @property
    def host(self) -> Any:
        """The object that answers questions about the IR."""
        return self.context.host

    @property
    def outer(self) -> OuterProxy:
        """Read-only access to the results cached for the enclosing function or module."""
        if self._outer is None:
            raise ContractError("nothing encloses a module; use analyses.get_result instead")
        return self._outer

    def inner(self, unit: Any) -> AnalysisManager:
        """The manager for the functions of a module, or for the loops of a function."""
        if self._inner_proxy is None:
            raise ContractError("loops are the innermost level; use analyses.get_result instead")
        return cast(AnalysisManager, self.get_result(self._inner_proxy, unit).manager)

    # Fetching

    def get_result(self, analysis: AnalysisLike[Result], unit: Any) -> Result:
        """The result of `analysis` for `unit`, computed now unless it is cached."""
        entry = self._look_up(analysis, unit)
        if entry is None:
            entry = self._compute(analysis, unit)
        elif self.context.listeners:
            self.context.emit(events.CacheHit(self, unit, analysis, entry.result))
        self._record_dependency(entry)
        return cast(Result, entry.result)

    def get_cached_result(self, analysis: AnalysisLike[Result], unit: Any) -> Result | None:
        """The result of `analysis` for `unit` if it is cached, and otherwise None."""
        entry = self._peek(analysis, unit)
        if entry is None:
            return None
        self._record_dependency(entry)
        return cast(Result, entry.result)

    def cached_results(self, unit: Any) -> dict[AnalysisLike[Any], Any]:
        """Internal: all that is cached for `unit`. Looking emits and records nothing."""
        return {entry.analysis: entry.result for entry in self.entries(unit)}

    def _peek(self, analysis: AnalysisLike[Any], unit: Any) -> Entry | None:
        entry = self._look_up(analysis, unit)
        if self.context.listeners:
            self.context.emit(
                events.CacheMiss(self, unit, analysis)
                if entry is None
                else events.CacheHit(self, unit, analysis, entry.result)
            )
        return entry

    def _look_up(self, analysis: AnalysisLike[Any], unit: Any) -> Entry | None:
        if getattr(analysis, "level", None) != self.level:
            raise ContractError(_wrong_level_message(analysis, self.level))
        cache = self._caches.get(id(unit))
        return None if cache is None else cache.entries.get(key_of(analysis))

    def _compute(self, analysis: AnalysisLike[Any], unit: Any) -> Entry:
        entry = Entry(analysis, analysis() if isinstance(analysis, type) else analysis, unit)
        arguments = self._extra_arguments(unit)
        if self.context.listeners:
            self.context.emit(events.AnalysisStarted(self, unit, analysis))
        with self.context.computing(entry):
            entry.result = entry.instance.run(unit, self, *arguments)
        self._cache_for(unit).entries[key_of(analysis)] = entry
        for outer_analysis in entry.outer_dependencies.values():
            self.outer.register_invalidation(outer_analysis, analysis, unit)
        if self.context.listeners:
            self.context.emit(events.AnalysisFinished(self, unit, analysis, entry.result))
        return entry

    def _record_dependency(self, fetched: Entry) -> None:
        fetcher = self.context.recording_at(self.level)
        if fetcher is not None and fetcher.unit is fetched.unit:
            fetcher.dependencies[key_of(fetched.analysis)] = fetched.analysis

    def _cache_for(self, unit: Any) -> UnitCache:
        cache = self._caches.get(id(unit))
        if cache is None:
            cache = self._caches[id(unit)] = UnitCache(unit)
        return cache

    # Inspecting, for the checker

    def units(self) -> list[Any]:
        """Internal: the units that have cached results."""
        return [cache.unit for cache in self._caches.values() if cache.entries]

    def entries(self, unit: Any) -> list[Entry]:
        """Internal: the cached results for `unit`, oldest first."""
        cache = self._caches.get(id(unit))
        return [] if cache is None else list(cache.entries.values())

    @contextmanager
    def recomputed(self, entry: Entry) -> Iterator[Any]:
        """Internal: run an analysis again, leaving no trace in any cache and telling no listener.

        The same holds inside the `with` block, where a lazy result may fetch more.
        """
        cache = self._cache_for(entry.unit)
        registrations = {key: dict(outer) for key, outer in cache.registrations.items()}
        with self.context.aside() as seen:
            arguments = self._extra_arguments(entry.unit)
            with self.context.computing(Entry(entry.analysis, entry.instance, entry.unit)):
                result = entry.instance.run(entry.unit, self, *arguments)
            yield result
        for event in seen:
            if isinstance(event, events.AnalysisFinished):
                event.analyses._cache_for(event.unit).remove(event.analysis)
        cache.registrations = registrations

    # Dropping

    def invalidate(self, unit: Any, preserved: PreservedAnalyses) -> None:
        """Drop the results for `unit` that do not survive a pass which claimed `preserved`."""
        self._invalidate(unit, preserved, {})

    def relay(self, unit: Any, preserved: PreservedAnalyses, outer: Invalidator) -> None:
        """Internal: pass on the outer unit's invalidation, with what was registered against it."""
        cache = self._caches.get(id(unit))
        if cache is None:
            return
        lost = {
            analysis: outer_analysis
            for analysis, outer_analyses in cache.registrations.items()
            for outer_analysis in outer_analyses
            if outer.invalidate(outer_analysis)
        }
        self._invalidate(unit, preserved.copy().abandon(*lost) if lost else preserved, lost)

    def _invalidate(
        self,
        unit: Any,
        preserved: PreservedAnalyses,
        outer_causes: Mapping[AnalysisLike[Any], AnalysisLike[Any]],
    ) -> None:
        if preserved.is_set_preserved(self._all_at_level):
            return
        if self.context.listeners:
            self.context.emit(events.InvalidationStarted(self, unit, preserved))
        cache = self._caches.get(id(unit))
        if cache is None:
            return
        invalidator = Invalidator(cache, preserved)
        stale = [e for e in list(cache.entries.values()) if invalidator.invalidate(e.analysis)]
        for entry in stale:
            analysis = entry.analysis
            cache.remove(analysis)
            if self.context.listeners:
                cause = outer_causes.get(analysis) or invalidator._cause_of(analysis)
                was_recorded = cause is not None and entry.instance.records_dependencies
                self.context.emit(
                    events.AnalysisInvalidated(self, unit, analysis, preserved, cause, was_recorded)
                )

    def clear(self, unit: Any, reason: events.ClearReason = events.ClearReason.REQUESTED) -> None:
        """Drop every result for `unit` without asking. Do this before deleting a unit."""
        cache = self._caches.pop(id(unit), None)
        if cache is None:
            return
        if self.context.listeners:
            analyses = tuple(entry.analysis for entry in cache.entries.values())
            self.context.emit(events.ResultsCleared(self, unit, analyses, reason))
        for entry in cache.entries.values():
            entry.instance.cleared(entry.result)

    def clear_all(self) -> None:
        """Drop every result for every unit without asking."""
        for cache in list(self._caches.values()):
            self.clear(cache.unit, events.ClearReason.WHOLE_LEVEL)


class OuterProxy:
    """What inner code may do with the next level out: read its cache, but never compute.

    Computing would let one function or loop change what the next one sees, so the result would
    depend on the order of visits. A cached result can be stale until the adaptor returns, because
    the outer level hears what inner passes claimed only then.
    """

    def __init__(self, manager: AnalysisManager, inner: AnalysisManager) -> None:
        self._manager = manager
        self._inner = inner

    def get_cached_result(self, analysis: AnalysisLike[Result], unit: Any = None) -> Result | None:
        """The cached result for `unit`, by default the enclosing one, or None."""
        context = self._manager.context
        fetcher = context.recording_at(self._inner.level)
        enclosing = context.enclosing_unit(self._inner.level)
        entry = self._manager._peek(analysis, enclosing if unit is None else unit)
        if entry is None:
            return None
        if fetcher is not None and entry.unit is enclosing:
            fetcher.outer_dependencies[key_of(analysis)] = analysis
        return cast(Result, entry.result)

    def get_result(self, analysis: AnalysisLike[Any], unit: Any = None) -> NoReturn:
        """Internal: refuse, and say what to do instead."""
        raise ContractError(f"inner passes cannot compute {analysis.name}; {_READ_OUTER}")

    def register_invalidation(
        self, outer_analysis: AnalysisLike[Any], analysis: AnalysisLike[Any], unit: Any
    ) -> None:
        """Drop the result of `analysis` for `unit` whenever that of `outer_analysis` goes."""
        registrations = self._inner._cache_for(unit).registrations
        registrations.setdefault(analysis, {})[outer_analysis] = None


def _wrong_level_message(analysis: Any, level: Level) -> str:
    wanted = getattr(analysis, "level", "")
    if wanted not in list(Level):
        return f'{analysis!r} is not an analysis; decorate it with @{level}_analysis("name")'
    distance = Level(wanted).depth - level.depth
    remedy = {
        -2: "have a function analysis read it and pass on what is needed",
        -1: _READ_OUTER,
        1: f"fetch it with analyses.inner({level}).get_result(...)",
        2: "fetch it with analyses.inner(module).inner(function).get_result(...)",
    }[distance]
    return f"{analysis.name} is a {wanted} analysis, but this is the {level} level; {remedy}"

"""The analysis manager: a cache of analysis results for the units of one level.

`get_result` computes a result the first time and remembers it. After each pass, `invalidate` shows
the pass's claim to the results of the unit it ran on, and drops those that say they are stale.
The same class serves every level. `outer` looks out to the enclosing ones, and `proxies` leads in.

Invariant: a result is cached after everything it fetched, and a result with recorded
dependencies never outlives them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, cast

from looppm.core import events
from looppm.core.analysis import AnalysisLike, Invalidator, Result
from looppm.core.cache import Entry
from looppm.core.context import Context
from looppm.core.errors import ContractError
from looppm.core.invalidation import InvalidationRound
from looppm.core.level import Level
from looppm.core.outer import OuterProxy, peek, wrong_level_error
from looppm.core.preserved import PreservedAnalyses, key_of
from looppm.core.remarks import Remarks
from looppm.core.store import ResultStore


class AnalysisManager(ResultStore):
    """What passes and analyses receive as `analyses`. `AnalysisManagers` makes them."""

    def __init__(
        self,
        level: Level,
        context: Context,
        proxy_for: Callable[[Level], AnalysisLike[Any]],
        parent: AnalysisManager | None = None,
        owner_of: Callable[[Any], Any] = lambda unit: None,
        arguments_for: Callable[[Any], tuple[Any, ...]] = lambda unit: (),
    ) -> None:
        super().__init__(level, context, parent, owner_of, arguments_for)
        self.remarks = Remarks(context)
        """Where a pass reports what it did or declined."""
        self._proxy_for = proxy_for
        self._outer = OuterProxy(self)

    @property
    def outer(self) -> OuterProxy:
        """Read-only access to the results cached for the enclosing function or module."""
        if self._parent is None:
            raise ContractError("nothing encloses a module; use analyses.get_result instead")
        return self._outer

    def inner(self, unit: Any, level: Level | None = None) -> AnalysisManager:
        """The manager for a module's functions, a function's loops, or the units of `level`."""
        if level is None:
            if self._shared is None:
                raise ContractError(
                    f"{self.level}s are the innermost level; use analyses.get_result instead"
                )
            level = self._shared.level
        return cast(AnalysisManager, self.get_result(self._proxy_for(level), unit).manager)

    # Fetching

    def get_result(self, analysis: AnalysisLike[Result], unit: Any) -> Result:
        """The result of `analysis` for `unit`, computed now unless it is cached."""
        self._check_level(analysis)
        cache = self._caches.get(id(unit))
        entry = None if cache is None else cache.entries.get(key_of(analysis))
        if entry is None:
            entry = self._compute(analysis, unit)
        elif self.context.listeners:
            self.context.emit(events.CacheHit(self, unit, analysis, entry.result))
        self._record_dependency(entry)
        return cast(Result, entry.result)

    def get_cached_result(self, analysis: AnalysisLike[Result], unit: Any) -> Result | None:
        """The result of `analysis` for `unit` if it is cached, and otherwise None."""
        self._check_level(analysis)
        entry = peek(self, analysis, unit)
        if entry is None:
            return None
        self._record_dependency(entry)
        return cast(Result, entry.result)

    def _check_level(self, analysis: AnalysisLike[Any]) -> None:
        if getattr(analysis, "level", None) != self.level:
            raise wrong_level_error(analysis, self.level)

    def _compute(self, analysis: AnalysisLike[Any], unit: Any) -> Entry:
        context = self.context
        source = context.substitutes.get(key_of(analysis), analysis)
        entry = Entry(analysis, source() if isinstance(source, type) else source, unit)
        # As in LLVM, what the analysis is handed is computed before it is announced.
        arguments = self._arguments_for(unit)
        if context.listeners:
            context.emit(events.AnalysisStarted(self, unit, analysis))
        entry.result = self._run(entry, arguments)
        cache = self._cache_for(unit)
        cache.entries[key_of(analysis)] = entry
        if context._computed_aside is not None:
            context._computed_aside.append((cache, entry))
        for outer_analysis in entry.outer_dependencies.values():
            self.outer.register_invalidation(outer_analysis, analysis, unit)
        if context.listeners:
            context.emit(events.AnalysisFinished(self, unit, analysis, entry.result))
        return entry

    def _record_dependency(self, fetched: Entry) -> None:
        fetcher = self._computation()
        if fetcher and fetcher.unit is fetched.unit and fetcher.instance.records_dependencies:
            fetcher.dependencies[key_of(fetched.analysis)] = fetched.analysis

    # Dropping

    def invalidate(self, unit: Any, preserved: PreservedAnalyses) -> None:
        """Drop the results for `unit` that do not survive a pass which claimed `preserved`."""
        self._invalidate(unit, preserved, {})

    def _relay(
        self, unit: Any, preserved: PreservedAnalyses, outer: Invalidator, level: Level | None
    ) -> None:
        """Pass on the outer unit's invalidation, with what was registered against it."""
        cache = self._caches.get(id(unit))
        if cache is None:
            return
        lost = {
            analysis: outer_analysis
            for analysis, outer_analyses in cache.registrations.items()
            for outer_analysis in outer_analyses
            if outer_analysis.level == level and outer.invalidate(outer_analysis)
        }
        self._invalidate(unit, preserved.copy().abandon(*lost) if lost else preserved, lost)

    def _invalidate(
        self,
        unit: Any,
        preserved: PreservedAnalyses,
        outer_causes: Mapping[AnalysisLike[Any], AnalysisLike[Any]],
    ) -> None:
        if preserved.is_set_preserved(self.level.all_analyses):
            return
        if self.context.listeners:
            self.context.emit(events.InvalidationStarted(self, unit, preserved))
        cache = self._caches.get(id(unit))
        if cache is None:
            return
        invalidator = InvalidationRound(cache, preserved)
        stale = [e for e in list(cache.entries.values()) if invalidator.invalidate(e.analysis)]
        for entry in stale:
            analysis = entry.analysis
            cache.remove(analysis)
            if self.context.listeners:
                cause = outer_causes.get(analysis) or invalidator.cause_of(analysis)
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

"""The part of an analysis manager that only looks: its cached results, and where its units are.

Listeners work with this. Nothing here emits an event, records a dependency or leaves a result.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from looppm.core.analysis import AnalysisLike
from looppm.core.cache import Entry, InnerAccess, UnitCache
from looppm.core.context import Context
from looppm.core.level import Level


class ResultStore:
    """The cached results for units of one level. Every `AnalysisManager` is one."""

    def __init__(
        self,
        level: Level,
        context: Context,
        parent: Self | None,
        owner_of: Callable[[Any], Any],
        arguments_for: Callable[[Any], tuple[Any, ...]],
    ) -> None:
        self.level = level
        """The kind of unit whose results it holds."""
        self.context = context
        """What it shares with the other managers of the run."""
        self._parent = parent
        self._owner_of = owner_of
        """Gives the unit of the parent level that holds a unit, or that holds the current one."""
        self._arguments_for = arguments_for
        """Gives what an analysis of a unit receives after `analyses`."""
        self._shared: Self | None = None
        """The manager of the usual inner level, which serves all the units of this one."""
        self._caches: dict[int, UnitCache] = {}

    @property
    def host(self) -> Any:
        """The object that answers questions about the IR."""
        return self.context.host

    # Where a unit is

    def enclosing(self, unit: Any) -> list[tuple[Self, Any]]:
        """Each unit that holds `unit`, after its manager; innermost first."""
        if self._parent is None:
            return []
        owner = self._owner_of(unit)
        return [(self._parent, owner), *self._parent.enclosing(owner)]

    def inside(self, unit: Any) -> list[tuple[Self, Any]]:
        """Each unit directly inside `unit` that has cached results, after its manager."""
        accesses = (entry.result for entry in self.entries(unit))
        stores = [access.manager for access in accesses if isinstance(access, InnerAccess)]
        if self._shared is not None and self._shared not in stores:
            stores.append(self._shared)
        return [
            (store, each)
            for store in stores
            for each in store.units()
            if store._owner_of(each) is unit and not getattr(each, "is_deleted", False)
        ]

    def function_of(self, unit: Any) -> Any:
        """The function that is, or holds, `unit`; None if there is none."""
        if self.level is Level.FUNCTION:
            return unit
        return self._parent and self._parent.function_of(self._owner_of(unit))

    def name_of(self, unit: Any) -> str:
        """What `unit` is called: "module", a function's name, the name of a loop's header."""
        if self.level is Level.MODULE:
            return "module"
        if self.level is Level.FUNCTION:
            return self.context.function_name(unit)
        return self.level.unit_name(unit)

    def describe(self, unit: Any) -> str:
        """`unit` as LLVM's traces write it."""
        if self.level is Level.MODULE:
            return "[module]"
        if self.level is Level.FUNCTION or (function := self.function_of(unit)) is None:
            return self.name_of(unit)
        name = self.name_of(unit)
        name = f"%{name.removeprefix('%')}" if self.context.has_sigils else name
        return f"{self.level} {name} in function {self.context.function_name(function)}"

    # What is cached

    def units(self) -> list[Any]:
        """The units that have cached results."""
        return [cache.unit for cache in self._caches.values() if cache.entries]

    def entries(self, unit: Any) -> list[Entry]:
        """The cached results for `unit`, oldest first. Each has an `analysis` and a `result`."""
        cache = self._caches.get(id(unit))
        return [] if cache is None else list(cache.entries.values())

    def cached_results(self, unit: Any) -> dict[AnalysisLike[Any], Any]:
        """The same, by analysis."""
        return {entry.analysis: entry.result for entry in self.entries(unit)}

    @contextmanager
    def recomputed(self, entry: Entry) -> Iterator[Any]:
        """Run an analysis again, leaving no trace in any cache and telling no listener.

        The same holds inside the `with` block, where a lazy result may fetch more.
        """
        cache = self._cache_for(entry.unit)
        registrations = {key: dict(outer) for key, outer in cache.registrations.items()}
        with self.context._aside() as computed:
            again = Entry(entry.analysis, entry.instance, entry.unit)
            yield self._run(again, self._arguments_for(entry.unit))
        for other_cache, other in computed:
            other_cache.remove(other.analysis)
        cache.registrations = registrations

    def _computation(self) -> Entry | None:
        """The running analysis, if it is of this level."""
        computing = self.context._computing
        return computing[-1] if computing and computing[-1].instance.level == self.level else None

    def _run(self, entry: Entry, arguments: tuple[Any, ...]) -> Any:
        with self.context._inside(entry):
            return entry.instance.run(entry.unit, self, *arguments)

    def _cache_for(self, unit: Any) -> UnitCache:
        cache = self._caches.get(id(unit))
        if cache is None:
            cache = self._caches[id(unit)] = UnitCache(unit)
        return cache

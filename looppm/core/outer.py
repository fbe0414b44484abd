"""The outer proxy: what inner code may do with the levels around it.

It may read their caches, but never compute. Computing would let one function or loop change what
the next one sees, so the outcome would depend on the order of visits.
"""

from typing import Any, NoReturn, cast

from looppm.core import events
from looppm.core.analysis import AnalysisLike, Result
from looppm.core.cache import Entry
from looppm.core.errors import ContractError
from looppm.core.level import Level
from looppm.core.preserved import key_of
from looppm.core.store import ResultStore

_READ_OUTER = (
    "read it with analyses.outer.get_cached_result(...), and have the pipeline compute it first. "
    "Before a loop pipeline, write loop-simplify,lcssa,require<...>, or canonicalizing may drop it."
)


class OuterProxy:
    """What inner code may do with the enclosing levels: read their caches, but never compute.

    An outer level hears what inner passes claimed only when their adaptor returns. Reading a result
    that one of them did not preserve is an error, unless the analysis overrides `invalidate` or
    says that it `may_be_read_stale`.
    """

    def __init__(self, inner: ResultStore) -> None:
        self._inner = inner

    @property
    def unit(self) -> Any:
        """The unit of the next level out that holds the current one."""
        return self._enclosing()[0][1]

    def get_cached_result(self, analysis: AnalysisLike[Result], unit: Any = None) -> Result | None:
        """The cached result for `unit`, by default the enclosing one of its level, or None."""
        store, enclosing = self._enclosing_at_level_of(analysis)
        entry = peek(store, analysis, enclosing if unit is None else unit)
        if entry is None:
            return None
        self._refuse_if_outdated(store, entry)
        fetcher = self._inner._computation()
        if fetcher and entry.unit is enclosing and fetcher.instance.records_dependencies:
            fetcher.outer_dependencies[key_of(analysis)] = analysis
        return cast(Result, entry.result)

    def get_result(self, analysis: AnalysisLike[Any], unit: Any = None) -> NoReturn:
        """Always an error, which says what to do instead."""
        raise ContractError(f"inner passes cannot compute {analysis.name}; {_READ_OUTER}")

    def register_invalidation(
        self, outer_analysis: AnalysisLike[Any], analysis: AnalysisLike[Any], unit: Any
    ) -> None:
        """Drop the result of `analysis` for `unit` whenever that of `outer_analysis` goes."""
        # The unit just inside the outer one is the one that hears of it, and it passes that on.
        for store, listener in [(self._inner, unit), *self._inner.enclosing(unit)]:
            is_grouped = store.level is Level.FUNCTION and self._groups(outer_analysis.level)
            if is_grouped or store.level.parent == outer_analysis.level:
                registrations = store._cache_for(listener).registrations
                registrations.setdefault(analysis, {})[outer_analysis] = None
                return
        raise wrong_level_error(outer_analysis, self._inner.level)

    def _groups(self, level: Level) -> bool:
        return level is Level.CGSCC and self._inner.level.is_within(Level.FUNCTION)

    def _enclosing(self) -> list[tuple[ResultStore, Any]]:
        computation = self._inner._computation()
        return self._inner.enclosing(computation.unit if computation else None)

    def _enclosing_at_level_of(self, analysis: AnalysisLike[Any]) -> tuple[ResultStore, Any]:
        # A function is in a component only while an adaptor has come to it that way.
        walks = [(walk.analyses, walk.unit) for walk in reversed(self._inner.context._walks)]
        between = [(store, unit) for store, unit in walks if self._groups(store.level)]
        for store, unit in [*self._enclosing(), *between]:
            if store.level == getattr(analysis, "level", None):
                return store, unit
        raise wrong_level_error(analysis, self._inner.level)

    def _refuse_if_outdated(self, store: ResultStore, entry: Entry) -> None:
        context, name = store.context, entry.analysis.name
        if entry.instance.may_be_read_stale:
            return
        for walk in context._walks:
            is_around = walk.analyses is store and walk.unit is entry.unit
            if is_around and (culprit := walk.invalidated_by(entry, store._cache_for(entry.unit))):
                reader = context.running[0].name if context.running else "a pass"
                raise ContractError(
                    f"{reader} read {name} of {store.describe(entry.unit)}, which may be wrong by "
                    f"now: {culprit} did not preserve it, and an outer level hears of that only "
                    f"when the adaptor returns. Run that pass in an earlier adaptor than {reader}, "
                    f"with require<{name}> between them; or, if old answers do no harm, give the "
                    "analysis may_be_read_stale=True."
                )


def peek(store: ResultStore, analysis: AnalysisLike[Any], unit: Any) -> Entry | None:
    """Look for a cached result, and tell the listeners whether it was there."""
    cache = store._caches.get(id(unit))
    entry = None if cache is None else cache.entries.get(key_of(analysis))
    if store.context.listeners:
        store.context.emit(
            events.CacheMiss(store, unit, analysis)
            if entry is None
            else events.CacheHit(store, unit, analysis, entry.result)
        )
    return entry


def wrong_level_error(analysis: Any, level: Level) -> ContractError:
    """Say how code at `level` can get the result of `analysis`."""
    wanted = getattr(analysis, "level", None)
    if not isinstance(wanted, Level):
        return ContractError(
            f'{analysis!r} is not an analysis; decorate it with @{level}_analysis("name")'
        )
    if wanted == level:
        remedy = "fetch it with analyses.get_result(...)"
    elif level.is_within(wanted) or (wanted is Level.CGSCC and level.is_within(Level.FUNCTION)):
        remedy = _READ_OUTER
    elif wanted.is_within(level):
        between = [each for each in reversed(wanted.ancestors()) if each.depth > level.depth]
        remedy = f"fetch it with analyses{''.join(map(_step_into, between))}.get_result(...)"
    elif level is Level.CGSCC and wanted is Level.FUNCTION:
        remedy = "fetch it with analyses.inner(component).get_result(...)"
    else:
        remedy = "fetch it in a pass of a level that encloses both"
    return ContractError(
        f"{analysis.name} is a {wanted} analysis, but this is the {level} level; {remedy}"
    )


def _step_into(level: Level) -> str:
    is_usual = level in (Level.FUNCTION, Level.LOOP)
    return f".inner({level.parent})" if is_usual else f".inner({level.parent}, {level}_level)"

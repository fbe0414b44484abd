"""One round of invalidation: asking each result of a unit whether it survives a pass.

A result may answer by asking about the results it depends on. Answers are remembered for the
round, so each result is asked exactly once, and nothing is removed until all have answered.
"""

from collections.abc import Hashable
from typing import Any

from looppm.core.analysis import AnalysisLike
from looppm.core.cache import Entry, UnitCache
from looppm.core.errors import ContractError
from looppm.core.preserved import PreservedAnalyses, key_of


class InvalidationRound:
    """The `Invalidator` of one claim on one unit."""

    def __init__(self, cache: UnitCache, preserved: PreservedAnalyses) -> None:
        self._cache = cache
        self._preserved = preserved
        self._answers: dict[Hashable, bool] = {}
        self._asking: list[Entry] = []
        self._causes: dict[Hashable, AnalysisLike[Any]] = {}

    def invalidate(self, analysis: AnalysisLike[Any]) -> bool:
        """Whether the cached result of `analysis` is about to be dropped."""
        key = key_of(analysis)
        if key not in self._answers:
            self._answers[key] = self._ask(self._entry_for(analysis))
        if self._answers[key] and self._asking:
            self._causes.setdefault(key_of(self._asking[-1].analysis), analysis)
        return self._answers[key]

    def is_claimed(self, *covering: str) -> bool:
        """Whether the pass preserved the analysis being asked, by name or by a `covering` set."""
        return self._preserved.is_preserved(self._asking[-1].analysis, *covering)

    def cause_of(self, analysis: AnalysisLike[Any]) -> AnalysisLike[Any] | None:
        """The dependency whose loss takes the result of `analysis` along, if one does."""
        return self._causes.get(key_of(analysis))

    def _ask(self, entry: Entry) -> bool:
        self._asking.append(entry)
        is_invalid = entry.instance.invalidate(entry.result, entry.unit, self._preserved, self)
        if not isinstance(is_invalid, bool):
            raise ContractError(
                f"{entry.analysis.name}.invalidate returned {is_invalid!r}; "
                "return True to drop the result or False to keep it"
            )
        is_invalid = is_invalid or any(map(self.invalidate, entry.dependencies.values()))
        self._asking.pop()
        return is_invalid

    def _entry_for(self, analysis: AnalysisLike[Any]) -> Entry:
        entry = self._cache.entries.get(key_of(analysis))
        if entry is None:
            asker = self._asking[-1].analysis.name
            raise ContractError(
                f"{asker} asked the invalidator about {analysis.name}, which is not cached for "
                "that unit. Ask only about results that were fetched while computing, and drop "
                "a result whenever one that it depends on goes."
            )
        if entry in self._asking:
            cycle = [*self._asking[self._asking.index(entry) :], entry]
            raise ContractError(
                f"invalidation goes in a circle: {' -> '.join(e.analysis.name for e in cycle)}. "
                "Each `invalidate` may ask only about results computed before its own."
            )
        return entry

"""Walks: what an outer unit has not yet heard, while an adaptor visits the units inside it.

The claims of inner passes reach the outer level only when their adaptor returns. Until then the
outer cache may hold results that those passes have made wrong. So each running adaptor keeps the
claims made under it, and an inner pass is refused a result that one of them would drop.

Only the first claim of each kind is kept, so a long walk costs no more than a short one.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from looppm.core.analysis import sets_covering
from looppm.core.cache import Entry, UnitCache
from looppm.core.preserved import PreservedAnalyses, key_of


@dataclass(eq=False)
class Walk:
    """One run of an adaptor."""

    analyses: Any
    """The manager of the outer unit."""
    unit: Any
    """The outer unit."""
    trusted: frozenset[Hashable]
    """The analyses that the inner passes keep right, whatever they claim."""
    claims: dict[Hashable, tuple[str, PreservedAnalyses]] = field(default_factory=dict)
    """Each kind of claim, with the first pass that made it."""

    def invalidated_by(self, entry: Entry, cache: UnitCache) -> str | None:
        """The first pass that did not preserve `entry`, or a result that it was computed from."""
        for author, claim in self.claims.values():
            if not self._survives(entry, cache, claim):
                return author
        return None

    def _survives(self, entry: Entry, cache: UnitCache, claim: PreservedAnalyses) -> bool:
        # A result with an `invalidate` of its own cannot be asked early, since that may act.
        if key_of(entry.analysis) in self.trusted or not entry.instance.records_dependencies:
            return True
        return claim.is_preserved(entry.analysis, *sets_covering(entry.instance)) and all(
            self._survives(cache.entries[key], cache, claim) for key in entry.dependencies
        )

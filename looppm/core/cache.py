"""What an analysis manager remembers about one unit."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from looppm.core.analysis import Analysis, AnalysisLike
from looppm.core.preserved import key_of


@dataclass(slots=True, eq=False)
class Entry:
    """One result, or a computation that will become one."""

    analysis: AnalysisLike[Any]
    """The analysis as it was asked for, which is its identity."""
    instance: Analysis[Any]
    """The same, instantiated if it is a class."""
    unit: Any
    result: Any = None
    dependencies: dict[Hashable, AnalysisLike[Any]] = field(default_factory=dict)
    """The recorded dependencies on results of the same unit."""
    outer_dependencies: dict[Hashable, AnalysisLike[Any]] = field(default_factory=dict)
    """The recorded dependencies on results of the enclosing units."""


@dataclass(slots=True, eq=False)
class UnitCache:
    """The results for one unit.

    Invariant: `entries` is in the order the computations finished, so dependencies come first.
    """

    unit: Any
    """Caches are found by `id`. Holding the unit keeps another object from reusing its address."""
    entries: dict[Hashable, Entry] = field(default_factory=dict)
    registrations: dict[AnalysisLike[Any], dict[AnalysisLike[Any], None]] = field(
        default_factory=dict
    )
    """For each analysis here or further in, the outer analyses that take it along when they go."""

    def remove(self, analysis: AnalysisLike[Any]) -> None:
        """Forget the result of `analysis`, and what it registered."""
        del self.entries[key_of(analysis)]
        self.registrations.pop(analysis, None)


@dataclass(eq=False)
class InnerAccess:
    """The result of an inner proxy, which stands for all that is cached inside the unit."""

    manager: Any
    """The analysis manager of the inner level."""

"""Preserved sets: a pass's claim about which analysis results are still right after it.

A claim has two parts. What is *kept* may be single analyses, named sets of them, or everything.
What is *abandoned* is single analyses, and overrides any set that would have covered them.

A claim drops nothing by itself. The analysis manager shows it to each cached result, and the
result decides, so one result can rely on the CFG alone and another on a second analysis.
"""

from __future__ import annotations

from collections.abc import Hashable
from enum import StrEnum
from typing import Any, TypeAlias


class Keyed:
    """An analysis, as far as preserved sets know it."""

    key: str | None = None
    """What identifies it in caches and preserved sets, if not the object itself."""


class AnalysisSet(StrEnum):
    """A family of analyses that can be preserved at once. None implies another.

    Any level has such a family, as its `all_analyses`.
    """

    CFG = "cfg"
    ALL_MODULE = "all-module"
    ALL_FUNCTION = "all-function"
    ALL_LOOP = "all-loop"


class StandardKey(StrEnum):
    """The identities of the analyses that every loop pass must keep up to date.

    They are named here, below their implementations, so that `loop_standard` can list them.
    """

    DOMTREE = "domtree"
    LOOPS = "loops"
    SCALAR_EVOLUTION = "scalar-evolution"
    LOOP_PROXY = "loop-proxy"

    @property
    def key(self) -> StandardKey:
        """A key can stand for its analysis in a preserved set."""
        return self


Preservable: TypeAlias = Keyed | type[Keyed] | StandardKey


def key_of(analysis: Preservable) -> Any:
    """What identifies `analysis`: the object itself, unless it has a key."""
    return analysis.key or analysis


def is_standard(analysis: Preservable) -> bool:
    """Whether every loop pass must keep `analysis` up to date."""
    return isinstance(analysis.key, StandardKey)


_ALL = "all"
_NOTHING: frozenset[Hashable] = frozenset()
_EVERYTHING: frozenset[Hashable] = frozenset({_ALL})
_LOOP_STANDARD: frozenset[Hashable] = frozenset(StandardKey)


class PreservedAnalyses:
    """What a pass left valid. The methods that change a set return it, so calls can be chained."""

    # Both parts are immutable, so a fresh set starts from these and costs next to nothing.
    _kept = _abandoned = _NOTHING
    are_all_preserved = False
    """Whether everything is kept and nothing is abandoned. Do not assign to it."""

    @staticmethod
    def none() -> PreservedAnalyses:
        """Nothing is known to be valid."""
        return PreservedAnalyses()

    @staticmethod
    def all() -> PreservedAnalyses:
        """The pass changed nothing."""
        preserved = PreservedAnalyses()
        preserved._kept, preserved.are_all_preserved = _EVERYTHING, True
        return preserved

    @staticmethod
    def loop_standard() -> PreservedAnalyses:
        """What a loop pass that changed the IR returns: it kept the shared analyses right."""
        return PreservedAnalyses()._become(_LOOP_STANDARD, _NOTHING)

    def copy(self) -> PreservedAnalyses:
        """An equal set that can be changed on its own."""
        return PreservedAnalyses()._become(self._kept, self._abandoned)

    # Making a claim

    def preserve(self, *analyses: Preservable) -> PreservedAnalyses:
        """Claim that these analyses are still valid, even if they were abandoned."""
        for key in map(key_of, analyses):
            self._become(self._kept, self._abandoned - {key})._keep(key)
        return self

    def preserve_set(self, family: str) -> PreservedAnalyses:
        """Claim that every analysis in `family` is still valid, unless it is abandoned."""
        return self._keep(family)

    def abandon(self, *analyses: Preservable) -> PreservedAnalyses:
        """Declare these analyses invalid, whatever sets are preserved."""
        keys = set(map(key_of, analyses))
        return self._become(self._kept - keys, self._abandoned | keys)

    def intersect(self, other: PreservedAnalyses) -> PreservedAnalyses:
        """Keep only what `other` keeps too: the claim of two passes run one after the other.

        As in LLVM, "everything" stops being a wildcard once something is abandoned, so
        (all but A) and (only B) have nothing in common. That errs on the safe side.
        """
        if other.are_all_preserved:
            return self
        if self.are_all_preserved:
            return self._become(other._kept, other._abandoned)
        return self._become(self._kept & other._kept, self._abandoned | other._abandoned)

    def _keep(self, key: Hashable) -> PreservedAnalyses:
        return self if self.are_all_preserved else self._become(self._kept | {key}, self._abandoned)

    def _become(
        self, kept: frozenset[Hashable], abandoned: frozenset[Hashable]
    ) -> PreservedAnalyses:
        self._kept, self._abandoned = kept, abandoned
        self.are_all_preserved = _ALL in kept and not abandoned
        return self

    # Reading a claim

    def is_abandoned(self, analysis: Preservable) -> bool:
        """Whether `analysis` was declared invalid by name."""
        return key_of(analysis) in self._abandoned

    def is_preserved(self, analysis: Preservable, *covering: str) -> bool:
        """Whether `analysis` is kept, by name or by one of the `covering` sets."""
        key = key_of(analysis)
        return key not in self._abandoned and not self._kept.isdisjoint((_ALL, key, *covering))

    def is_set_preserved(self, family: str) -> bool:
        """Whether all of `family` is kept. Any abandoned analysis might be in it, so none is."""
        return not self._abandoned and (_ALL in self._kept or family in self._kept)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PreservedAnalyses):
            return NotImplemented
        if self.are_all_preserved:
            return other.are_all_preserved
        return (self._kept, self._abandoned) == (other._kept, other._abandoned)

    def __str__(self) -> str:
        if _ALL in self._kept:
            kept = "all"
        elif self._kept >= _LOOP_STANDARD:
            kept = ", ".join(["loop-standard", *_names(self._kept - _LOOP_STANDARD)])
        else:
            kept = ", ".join(_names(self._kept)) or "none"
        return f"{kept} except {', '.join(_names(self._abandoned))}" if self._abandoned else kept

    def __repr__(self) -> str:
        return f"<PreservedAnalyses: {self}>"


def _names(keys: frozenset[Hashable]) -> list[str]:
    return sorted(key if isinstance(key, str) else getattr(key, "name", "?") for key in keys)

"""Checking cached results by computing them again.

A result is known to be right as of some *epoch*, and each edit to the IR starts a new one.
A result is recomputed at most once per epoch, and only when it matters:

- Before a pass, to learn what is stale already, so that this pass is not blamed for it.
- After a pass, for what the pass claimed. A difference is the pass's fault.
- When it is read. LLVM's rules let some stale results stay cached, which is harmless until then.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from looppm.analyses.comparison import first_difference
from looppm.checks.claims.advice import Adviser
from looppm.checks.claims.blame import Edit, Verdict, likeliest
from looppm.core import events
from looppm.core.analysis import sets_covering
from looppm.core.cache import Entry
from looppm.core.preserved import PreservedAnalyses, StandardKey, key_of
from looppm.core.proxies import FunctionProxy
from looppm.core.store import ResultStore

_Slot = tuple[Hashable, int]
"""The place of a result in the caches: its analysis, and the identity of its unit."""


class ResultAuditor:
    """Remembers a verdict on each cached result, and the edits to the IR."""

    def __init__(self, adviser: Adviser) -> None:
        self.edits: list[Edit] = []
        self._adviser = adviser
        self._verdicts: dict[Entry, Verdict] = {}
        self._corrections: dict[Entry, Any] = {}
        self._misses: list[list[_Slot]] = []
        """For each running analysis, the results that it has looked for in vain."""
        self._missed_by: dict[_Slot, list[Entry]] = {}
        self._overtaken: set[Entry] = set()
        """The results that must be judged again, although the IR may be the same."""

    def note(self, event: events.Event) -> None:
        """Follow an analysis as it runs. Its new result is right by definition."""
        match event:
            case events.AnalysisStarted():
                self._misses.append([])
            case events.CacheMiss() if self._misses:
                self._misses[-1].append((key_of(event.analysis), id(event.unit)))
            case events.AnalysisFinished():
                entry = entry_for(event)
                self._verdicts[entry] = Verdict(len(self.edits))
                self._note_arrival(event)
                for slot in self._misses.pop():
                    self._missed_by.setdefault(slot, []).append(entry)

    def _note_arrival(self, event: events.AnalysisFinished) -> None:
        running = event.analyses.context.running
        author = running[0].name if running else "the caller"
        for entry in self._missed_by.pop((key_of(event.analysis), id(event.unit)), ()):
            if not self._verdicts[entry].is_wrong:
                self._verdicts[entry].overtaken_by = f"{author} computed {event.analysis.name}"
                self._overtaken.add(entry)

    def last_verdict(self, entry: Entry) -> Verdict:
        """How `entry` fared when it was last looked at."""
        return self._verdicts.get(entry, Verdict(0))

    def is_judged(self, entry: Entry) -> bool:
        """Whether the last verdict on `entry` still holds."""
        is_current = entry in self._verdicts and self._verdicts[entry].epoch == len(self.edits)
        return is_current and entry not in self._overtaken

    def judge(self, analyses: ResultStore, entry: Entry) -> Verdict:
        """Compare `entry` with a fresh result, unless that was done in this epoch."""
        last = self.last_verdict(entry)
        if self.is_judged(entry) or not entry.instance.is_checked:
            return last
        with self._corrected_dependencies(analyses, entry):
            verdict = self._compare(analyses, entry)
        if verdict.difference is not None:
            is_old = verdict.difference == last.difference or (last.is_wrong and verdict.is_wrong)
            verdict.suspects = last.suspects if is_old else likeliest(self.edits[last.epoch :])
            verdict.overtaken_by = last.overtaken_by
        self._overtaken.discard(entry)
        self._verdicts[entry] = verdict
        return verdict

    def _compare(self, analyses: ResultStore, entry: Entry) -> Verdict:
        epoch = len(self.edits)
        with analyses.recomputed(entry) as fresh:
            if (difference := first_difference(entry.result, fresh)) is None:
                return Verdict(epoch)
            # An analysis that disagrees with itself proves nothing about any pass.
            with analyses.recomputed(entry) as again:
                if noise := first_difference(fresh, again):
                    self._adviser.note_unrepeatable(entry.analysis.name, noise)
                    return Verdict(epoch)
            self._corrections[entry] = fresh
            return Verdict(epoch, difference, entry.instance.is_weaker(entry.result, fresh))

    @contextmanager
    def _corrected_dependencies(self, analyses: ResultStore, entry: Entry) -> Iterator[None]:
        """Stand in for the stale results that `entry` came from, which would only confirm it."""
        stale = {
            each: each.result
            for each in analyses.entries(entry.unit)
            if key_of(each.analysis) in entry.dependencies and self.judge(analyses, each).is_wrong
        }
        for each in stale:
            each.result = self._corrections[each]
        try:
            yield
        finally:
            for each, result in stale.items():
                each.result = result


def entry_for(event: events.AnalysisFinished | events.CacheHit) -> Entry:
    """The cached result that `event` is about."""
    key = key_of(event.analysis)
    return next(e for e in event.analyses.entries(event.unit) if key_of(e.analysis) == key)


def entries_of(analyses: ResultStore, unit: Any) -> list[Entry]:
    """The cached results for `unit`, each after those it may be recomputed from."""
    entries = analyses.entries(unit)
    return sorted(entries, key=lambda entry: entry.analysis.key is not StandardKey.DOMTREE)


def claimed(entries: list[Entry], preserved: PreservedAnalyses) -> Iterator[Entry]:
    """Those of an outer unit's `entries` that `preserved` is certain to keep when it arrives."""
    kept: set[Any] = {FunctionProxy.key, *StandardKey}  # The adaptors add these to any claim.
    for entry in entries:
        analysis = entry.instance
        is_claimed = preserved.is_preserved(entry.analysis, *sets_covering(analysis))
        if is_claimed and analysis.records_dependencies and kept.issuperset(entry.dependencies):
            kept.add(key_of(entry.analysis))
            yield entry

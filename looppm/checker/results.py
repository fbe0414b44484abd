"""Checking cached results by computing them again.

A result is known to be right as of some *epoch*, and each pass that edits the IR starts a new one.
A result is recomputed at most once per epoch, and only when it matters:

- Before a pass, to learn what is stale already, so that this pass is not blamed for it.
- After a pass, for what the pass claimed. A difference is the pass's fault.
- When it is read. LLVM's rules let some stale results stay cached, which is harmless until then.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from looppm.checker.comparison import first_difference
from looppm.core import events
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.cache import Entry
from looppm.core.errors import VerificationError
from looppm.core.level import Level
from looppm.core.preserved import ALL_AT_LEVEL, AnalysisSet, PreservedAnalyses, StandardKey, key_of

_MOST_SUSPECTS = 3


@dataclass
class Verdict:
    """How a cached result compared with a fresh one."""

    epoch: int
    difference: str | None = None
    is_weaker: bool = False
    right_until: int = 0
    """The last epoch in which it was known to be right."""

    @property
    def is_wrong(self) -> bool:
        """Whether it says something false, and not just less than it could."""
        return self.difference is not None and not self.is_weaker


@dataclass
class Edit:
    """A pass that changed the IR."""

    event: events.PassReturned
    where: str

    def __str__(self) -> str:
        return f"{self.event.pass_.name} on {self.where}"


class ResultAuditor:
    """Remembers a verdict on each cached result, and the passes that edited the IR."""

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self._verdicts: dict[Entry, Verdict] = {}

    def note_computed(self, entry: Entry) -> None:
        """A new result is right by definition."""
        self._verdicts[entry] = Verdict(len(self.edits), right_until=len(self.edits))

    def is_known_right(self, entry: Entry) -> bool:
        """Whether nothing has been edited since `entry` was last found to be right."""
        verdict = self._verdicts.get(entry)
        return verdict is not None and verdict.epoch == len(self.edits) and not verdict.is_wrong

    def was_wrong(self, entry: Entry) -> bool:
        """Whether `entry` was stale when it was last looked at."""
        return entry in self._verdicts and self._verdicts[entry].is_wrong

    def judge(self, analyses: AnalysisManager, entry: Entry) -> Verdict:
        """Compare `entry` with a fresh result, unless that was done in this epoch."""
        epoch, last = len(self.edits), self._verdicts.get(entry, Verdict(-1))
        if last.epoch == epoch:
            return last
        verdict = self._verdicts[entry] = Verdict(epoch, right_until=epoch)
        if entry.instance.is_checked:
            fresh = analyses.recompute(entry)
            verdict.difference = first_difference(entry.result, fresh)
            if verdict.difference is not None:
                verdict.is_weaker = entry.instance.is_weaker(entry.result, fresh)
        if verdict.is_wrong:
            verdict.right_until = last.right_until
        return verdict

    def suspects(self, verdict: Verdict) -> list[Edit]:
        """The passes that may have made a wrong result wrong."""
        return self.edits[verdict.right_until :]

    def false_claim(self, analyses: AnalysisManager, entry: Entry) -> VerificationError:
        """The error for a wrong result that survived."""
        verdict, name = self._verdicts[entry], entry.analysis.name
        where = analyses.context.describe(analyses.level, entry.unit)
        suspects = self.suspects(verdict)
        if entry.analysis.key is not None and suspects and suspects[-1].event.level is Level.LOOP:
            claim = f"must keep {name} up to date, as every loop pass must"
            fix = "Edit the CFG with the tools of looppm.loops, or call updater.sync() afterward."
        else:
            claim = f"claims to preserve {name} on {where}"
            fix = (
                f"Either update {name} as the pass edits the IR, "
                "or leave it out of the preserved set so that it is recomputed."
            )
        return VerificationError(
            f"{_listed(suspects)} {claim}, but a fresh run disagrees with the cached result: "
            f"{verdict.difference}.\n{fix}"
        )

    def stale_read(self, read: events.CacheHit, entry: Entry) -> VerificationError:
        """The error for reading a wrong result."""
        verdict, running = self._verdicts[entry], read.analyses.context.running
        suspects = self.suspects(verdict)
        nearby = [edit for edit in suspects if edit.event.function is read.function] or suspects
        reader = running[0] if running else None
        return VerificationError(
            f"{reader.name if reader else 'the caller'} read {read.analysis.name} on {read.where}, "
            f"which is stale: {verdict.difference}. It was right until {_listed(nearby)}.\n"
            + _why_it_survived(read, nearby, reader.level if reader else read.level)
        )


def entries_of(analyses: AnalysisManager, unit: Any) -> list[Entry]:
    """The cached results for `unit`, each after those it may be recomputed from."""
    entries = analyses.entries(unit)
    return sorted(entries, key=lambda entry: entry.analysis.key is not StandardKey.DOMTREE)


def claimed(entries: list[Entry], preserved: PreservedAnalyses) -> Iterator[Entry]:
    """Those of an outer unit's `entries` that `preserved` is certain to keep when it arrives."""
    kept: set[Any] = set()
    for entry in entries:
        analysis = entry.instance
        covering = [ALL_AT_LEVEL[analysis.level], *[AnalysisSet.CFG] * analysis.depends_only_on_cfg]
        is_claimed = preserved.is_preserved(entry.analysis, *covering)
        if is_claimed and analysis.records_dependencies and kept.issuperset(entry.dependencies):
            kept.add(key_of(entry.analysis))
            yield entry


def _listed(edits: list[Edit]) -> str:
    names = list(dict.fromkeys(map(str, edits))) or ["an edit made outside any pass"]
    rest = len(names) - _MOST_SUSPECTS
    return " or ".join(names[:_MOST_SUSPECTS]) + (f" or one of {rest} more" if rest > 0 else "")


def _why_it_survived(read: events.CacheHit, suspects: list[Edit], reader_level: Level) -> str:
    loop_edits = [edit.event for edit in suspects if edit.event.level is Level.LOOP]
    remedy = "Have the editing pass call updater.invalidate_loop_and_parents()."
    if read.level is Level.LOOP and any(e.unit is read.unit and e.is_cut_short for e in loop_edits):
        return f"This is LLVM's quirk: a pass that revisits its loop invalidates nothing. {remedy}"
    if read.level is Level.LOOP and any(e.unit is not read.unit for e in loop_edits):
        return (
            "This is LLVM's quirk: a loop pass invalidates only its own loop, never the loops "
            f"around it or inside it. {remedy}"
        )
    if list(Level).index(reader_level) > list(Level).index(read.level):
        return (
            "This is LLVM's quirk: an outer level hears what inner passes claimed only when their "
            "adaptor returns. Put the reader in a later adaptor, after a require<...>."
        )
    return (
        "It depends on something that is not recorded: another unit, a result that was missing, or "
        "one fetched after it ran. Fetch those while it runs, or override its invalidate."
    )

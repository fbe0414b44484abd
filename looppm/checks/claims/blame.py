"""Saying who made a result wrong, why it stayed cached, and what to do about it."""

from dataclasses import dataclass, field
from enum import IntEnum

from looppm.analyses import CallGraphAnalysis, Loop
from looppm.core import events
from looppm.core.cache import Entry
from looppm.core.errors import VerificationError
from looppm.core.level import Level
from looppm.core.preserved import AnalysisSet, is_standard

_MOST_SUSPECTS = 3


class Evidence(IntEnum):
    """Why the checker thinks that a pass edited the IR, weakest first."""

    POSSIBLE = 0
    """The host shows too little to rule it out."""
    ADMITTED = 1
    """No change is visible, but the pass did not preserve everything."""
    SEEN = 2


@dataclass
class Edit:
    """A change to the IR."""

    author: str
    evidence: Evidence
    event: events.PassReturned | None = None
    """None if no pass has made a claim about it."""


OUTSIDE_EDIT = Edit("an edit made outside any pass", Evidence.SEEN)


@dataclass
class Verdict:
    """How a cached result compared with a fresh one."""

    epoch: int
    difference: str | None = None
    is_weaker: bool = False
    suspects: list[Edit] = field(default_factory=list)
    """The edits that may have caused the difference."""
    overtaken_by: str | None = None
    """Who has since computed a result that this analysis looked for in vain."""

    @property
    def is_wrong(self) -> bool:
        """Whether it says something false, and not just less than it could."""
        return self.difference is not None and not self.is_weaker


def likeliest(edits: list[Edit]) -> list[Edit]:
    """Those of `edits` with the best evidence. With none, no pass can have done it."""
    best = max((edit.evidence for edit in edits), default=None)
    return [edit for edit in edits if edit.evidence is best] or [OUTSIDE_EDIT]


def false_claim(entry: Entry, where: str, verdict: Verdict) -> VerificationError:
    """The error for a wrong result that survived the invalidation of its own unit."""
    analysis, name, culprit = entry.analysis, entry.analysis.name, _listed(verdict.suspects)
    event = verdict.suspects[-1].event
    if event is not None and event.level is Level.LOOP and is_standard(analysis):
        claim = f"{culprit} must keep {name} up to date, as every loop pass must"
        fix = "Edit the CFG with the tools of looppm.loops, or call updater.sync() afterward."
    elif event is not None and event.level is Level.CGSCC and analysis is CallGraphAnalysis:
        claim = f"{culprit} must keep {name} up to date, as every call-graph pass must"
        fix = "Call updater.sync(functions) after editing any outside the component."
    elif event is None or event.preserved.is_preserved(analysis, analysis.level.all_analyses):
        claim = f"{culprit} claims to preserve {name} on {where}"
        fix = (
            f"Either update {name} as the pass edits the IR, "
            "or leave it out of the preserved set so that it is recomputed."
        )
    elif analysis.depends_only_on_cfg and event.preserved.is_preserved(analysis, AnalysisSet.CFG):
        claim = f"{name} on {where} says that it depends only on the CFG, which {culprit} preserves"
        fix = f"Remove depends_only_on_cfg from {name}, since it reads more than the edges."
    else:
        claim = f"{name} on {where} chose to outlive {culprit}, which did not preserve it"
        fix = f"Have the invalidate method of {name} return True unless the pass preserved it."
    return VerificationError(
        f"{claim}, but a fresh run disagrees with the cached result: {verdict.difference}.\n{fix}"
    )


def stale_read(read: events.CacheHit, verdict: Verdict) -> VerificationError:
    """The error for reading a wrong result."""
    running = read.analyses.context.running
    reader, level = (running[0].name, running[0].level) if running else ("the caller", read.level)
    nearby = [e for e in verdict.suspects if e.event and e.event.function is read.function]
    suspects = nearby or verdict.suspects
    if verdict.overtaken_by is not None:
        culprit, reason = verdict.overtaken_by, _UNRECORDED
    else:
        culprit, reason = _listed(suspects), _why_it_survived(read, suspects, level)
    return VerificationError(
        f"{reader} read {read.analysis.name} on {read.where}, which is stale: "
        f"{verdict.difference}. It was right until {culprit}.\n{reason}"
    )


_UNRECORDED = (
    "It depends on something that is not recorded: another unit, a result that was missing, or "
    "one fetched after it ran. Fetch those while it runs, or override its invalidate."
)


def _listed(edits: list[Edit]) -> str:
    names = list(dict.fromkeys(edit.author for edit in edits))
    rest = len(names) - _MOST_SUSPECTS
    return " or ".join(names[:_MOST_SUSPECTS]) + (f" or one of {rest} more" if rest > 0 else "")


def _why_it_survived(read: events.CacheHit, suspects: list[Edit], reader_level: Level) -> str:
    if OUTSIDE_EDIT in suspects:
        return "No result hears of such an edit, so call managers.clear() after it."
    claims = [edit.event for edit in suspects if edit.event is not None]
    if not claims:
        return "A pass that edits and then runs others must call analyses.invalidate in between."
    for claim in claims:
        if claim.level is read.level is Level.LOOP and (quirk := _loop_quirk(read.unit, claim)):
            return f"This is LLVM's quirk: {quirk}"
    is_edited_inside = any(claim.level.depth > read.level.depth for claim in claims)
    if is_edited_inside and reader_level.depth > read.level.depth:
        return (
            "This is LLVM's quirk: an outer level hears what inner passes claimed only when their "
            "adaptor returns. Put the reader in a later adaptor, after a require<...>."
        )
    return _UNRECORDED


def _loop_quirk(stale: Loop, claim: events.PassReturned) -> str | None:
    edited, remedy = claim.unit, "Have the editing pass call updater.invalidate_loop_and_parents"
    own_loop_only = "a loop pass invalidates only its own loop, never the loops"
    if edited is stale:
        revisit = f"a pass that revisits its loop invalidates nothing. {remedy}()."
        return revisit if claim.is_cut_short else None
    if edited.is_deleted or stale.contains(edited):
        return f"{own_loop_only} around it. {remedy}()."
    if edited.outermost is stale.outermost:
        return f"{own_loop_only} inside it or beside it. {remedy}(loop) for each loop it edits."
    return None

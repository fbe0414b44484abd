"""The listener that turns the events of a run into a `Record`.

Each execution of a pass becomes a step, which collects what happens until its claim has been
applied. What happens between passes, such as popping the next loop, is a step of the adaptor.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from looppm.analyses import Loop, LoopAnalysis, LoopNest
from looppm.core import events
from looppm.core.errors import LooppmError
from looppm.core.level import Level
from looppm.core.pass_manager import PassManager
from looppm.ir import LocalValue
from looppm.observe.remarks import subject_text
from looppm.teach.recording.attributes import AttributeWatch
from looppm.teach.recording.causes import Claim, Inquiry, Loss, quirk
from looppm.teach.recording.outline import Outline
from looppm.teach.recording.record import (
    FORMAT,
    VERSION,
    Change,
    Note,
    NoteKind,
    Record,
    SourceText,
    Step,
)
from looppm.teach.recording.relayed import UNSEEN_CHANGE, RelaySnapshotter
from looppm.teach.recording.snapshots import Snapshotter
from looppm.teach.recording.sources import line_of, without_locations
from looppm.teach.recording.units import Units, printable


@dataclass
class _Frame:
    """A running pass, adaptor or manager."""

    node: int
    unit: int
    is_container: bool
    notes: list[Note] = field(default_factory=list)
    fetched: set[tuple[int, str]] = field(default_factory=set)
    """The results, by unit and name, that `notes` already show to be cached."""
    losses: list[Loss] = field(default_factory=list)
    claims: dict[str, Claim] = field(default_factory=dict)
    """Its own claim or, for a container, the first of each kind that was made inside it."""
    returned: events.PassReturned | None = None
    changes: list[Change] = field(default_factory=list)
    """Those that have been seen before its step ends, as they are in LLVM's runs."""


class Recorder:
    """Listens to one `looppm.run`.

    As a context manager around the run, it keeps an exception that ends the run early as `error`.
    One that comes before the run has started, such as a misspelled pipeline, goes on its way.
    """

    def __init__(self) -> None:
        self.error: Exception | None = None
        self.source: SourceText | None = None
        """What the input was compiled from. It must be set before the run starts."""
        self._frames: list[_Frame] = []
        self._steps: list[Step] = []
        self._relay: RelaySnapshotter | None = None
        """What takes the snapshots while LLVM's run is being told."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception) and self._frames:
            self.error = error
        return error is self.error

    def record(self, title: str = "", pipeline: str | None = None) -> Record:
        """What has happened so far. `pipeline` is its text as written, without every default."""
        error = "" if self.error is None else _error_text(self.error)
        unfinished = [self._last_step(frame) for frame in self._frames[-1:] if error]
        return Record(
            FORMAT,
            VERSION,
            printable(pipeline or self._pipeline),
            tuple(self._outline.table),
            tuple(self._units.table),
            tuple(self._snapshotter.blocks),
            tuple(self._snapshotter.snapshots),
            self._initial,
            (*self._steps, *unfinished),
            printable(title),
            printable(error),
            self.source,
        )

    def _last_step(self, frame: _Frame) -> Step:
        """If a check ended the run, the pass has returned, and its edit is the evidence."""
        event = None if frame.is_container else frame.returned
        changes = () if event is None else tuple(self._changes(event))
        return Step(frame.node, frame.unit, tuple(frame.notes), changes)

    def __call__(self, event: events.Event) -> None:
        if self._relay is None:
            self._hear(event)
        else:
            self._hear_in_relay(event, self._relay)

    def _hear(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._begin(event)
            case events.RelayStarted():
                self._begin_relay(event)
            case events.PassStarted() | events.PassSkipped():
                self._start(event)
            case events.PassReturned():
                self._return(event)
            case events.PassFinished():
                self._finish(event)
            case events.RunFinished():
                self._flush(self._frames[-1])
            case events.AnalysisInvalidated() | events.ResultsCleared():
                self._lose(event)
            case _:
                self._observe(event)

    def _begin(self, event: events.RunStarted) -> None:
        context = event.analyses.context
        self._pipeline = event.pipeline
        self._outline = Outline(event.pipeline)
        self._units = Units(context)
        self._snapshotter = Snapshotter(event.analyses, self._units, self.source)
        self._attributes = AttributeWatch(self._units)
        self._attributes.look_at(context.functions(context.module))
        changes = self._snapshotter.look_at_module()
        self._initial = tuple(change.after for change in changes if change.after is not None)
        self._frames, self._steps = [_Frame(0, 0, is_container=True)], []

    # Passes

    def _start(self, event: events.PassStarted | events.PassSkipped) -> None:
        enclosing, unit = self._frames[-1], self._units.of(event)
        self._flush(enclosing)
        if isinstance(event.pass_, PassManager):
            node = enclosing.node
            if self._outline.table[node].level != event.level:
                self._outline.rewind(node)
        else:
            node = self._outline.locate(event.pass_, enclosing.node)
        if isinstance(event, events.PassSkipped):
            self._steps.append(Step(node, unit, vetoes=tuple(map(printable, event.vetoes))))
        else:
            self._frames.append(_Frame(node, unit, event.pass_.is_container))

    def _return(self, event: events.PassReturned) -> None:
        frame = self._frames[-1]
        frame.returned = event
        if not frame.is_container:
            frame.notes += self._attributes.look_at(_functions_in_reach(event))
            claim = Claim(self._culprit(frame), event.preserved.copy(), event.level)
            frame.claims = {"": claim}
            for enclosing in self._frames[:-1] if not event.preserved.are_all_preserved else ():
                enclosing.claims.setdefault(f"{event.level} {event.preserved}", claim)

    def _finish(self, event: events.PassFinished) -> None:
        frame = self._frames[-1]
        self._explain_losses(frame)
        if frame.is_container:
            self._flush(self._frames.pop(), str(event.preserved))
            return
        changes = self._changes(event)
        if event.level is Level.LOOP:
            self._note_loop_quirks(event, changes)
        self._frames.pop()
        notes, claim = tuple(frame.notes), str(event.preserved)
        self._steps.append(
            Step(frame.node, frame.unit, notes, tuple(changes), claim, (), event.is_cut_short)
        )

    def _changes(self, event: events.PassReturned | events.PassFinished) -> list[Change]:
        if event.function is None:
            return self._snapshotter.look_at_module()
        return self._snapshotter.look_at(event.function)

    def _flush(self, frame: _Frame, claim: str = "") -> None:
        """End the step that a container has had so far, if anything happened in it."""
        if frame.is_container and (frame.notes or frame.changes):
            notes, changes = tuple(frame.notes), tuple(frame.changes)
            self._steps.append(Step(frame.node, frame.unit, notes, changes, claim))
            frame.changes.clear()
            frame.notes.clear()
            frame.fetched.clear()

    def _culprit(self, frame: _Frame) -> str:
        unit = self._units.table[frame.unit]
        name = unit.label if unit.level == "loop" else unit.name  # Symbols stay as they are.
        return f"{self._outline.table[frame.node].name} on {name}"

    # LLVM's runs

    def _begin_relay(self, event: events.RelayStarted) -> None:
        frame = self._frames[-1]
        frame.is_container = True
        self._outline.graft(event.pipeline, frame.node)
        self._units.hand_over(event.analyses.context)
        self._relay = RelaySnapshotter(event.unit, self._snapshotter, self._units, self.source)

    def _hear_in_relay(self, event: events.Event, relay: RelaySnapshotter) -> None:
        """LLVM tells no claims, so there are none to record or to draw conclusions from."""
        frame = self._frames[-1]
        frame.changes += relay.look()
        match event:
            case events.PassReturned() if not relay.tells_of(event):
                self._end_relay(event)
            case events.PassReturned():
                if not (frame.is_container or frame.changes or event.preserved.are_all_preserved):
                    frame.changes.append(relay.unseen_change(event))
                    self._note("applied", event, text=UNSEEN_CHANGE)
            case events.PassFinished() if frame.is_container:
                self._flush(self._frames.pop())
            case events.PassFinished():
                step = self._frames.pop().node, frame.unit, tuple(frame.notes), tuple(frame.changes)
                self._steps.append(Step(*step, is_cut_short=event.is_cut_short))
            case events.AnalysisInvalidated() | events.ResultsCleared():
                node = self._outline.table[frame.node]
                frame.notes += relay.losses(event, node, self._culprit(frame))
            case _:
                self._hear(event)

    def _end_relay(self, event: events.PassReturned) -> None:
        """`llvm(...)` itself has returned. Its claim is about the results that looppm has."""
        frame, self._relay = self._frames[-1], None
        self._flush(frame)
        self._units.hand_over(event.analyses.context)
        self._snapshotter.start_over()
        self._attributes.look_at(_functions_in_reach(event))
        claim = Claim(self._culprit(frame), event.preserved.copy(), event.level)
        for each in self._frames:
            each.claims.setdefault(f"{event.level} {event.preserved}", claim)
        self._return(event)

    # Notes

    def _observe(self, event: events.Event) -> None:
        match event:
            case events.Remark():
                self._note_remark(event)
            case events.AnalysisFinished():
                self._note_fetch("computed", event)
            case events.CacheHit():
                self._note_hit(event)
            case events.CacheMiss():
                self._note("miss", event, event.analysis.name)
            case events.LoopScheduled():
                self._note("scheduled", event, text=event.reason.value)
            case events.LoopVisited():
                self._note("visited", event)
            case events.LoopDeleted():
                self._note("deleted", event)
            case events.FunctionDeleted() | events.ComponentsChanged():
                self._note("calls", event, text=_call_graph_news(event))

    def _note(self, kind: NoteKind, event: events.Event, subject: str = "", text: str = "") -> None:
        unit = self._units.of(event)
        self._frames[-1].notes.append(Note(kind, unit, printable(subject), printable(text)))

    def _note_remark(self, remark: events.Remark) -> None:
        subject = (
            remark.subject.outermost if isinstance(remark.subject, LoopNest) else remark.subject
        )
        note = Note(
            "declined" if remark.is_declined else "applied",
            self._units.of(remark),
            printable(self._subject_text(subject, remark)),
            printable(remark.message),
            source_line=None if self.source is None else line_of(subject, self.source),
        )
        self._frames[-1].notes.append(note)

    def _note_hit(self, hit: events.CacheHit) -> None:
        """A pass may ask for the same result again and again, which is worth one note."""
        frame, unit = self._frames[-1], self._units.of(hit)
        if (unit, hit.analysis.name) not in frame.fetched:
            self._note_fetch("hit", hit)
            self._note_deferred_read(hit)

    def _note_fetch(self, kind: NoteKind, event: events.CacheHit | events.AnalysisFinished) -> None:
        self._frames[-1].fetched.add((self._units.of(event), event.analysis.name))
        self._note(kind, event, event.analysis.name)

    def _subject_text(self, subject: Any, remark: events.Remark) -> str:
        if isinstance(subject, Loop):
            return f"loop {self._units.table[self._units.of_loop(subject)].label}"
        if len(self._frames) == 1:
            return remark.pass_.name  # It speaks without running, so it was left out.
        described = None
        if isinstance(subject, LocalValue) and remark.function is not None:
            described = self._snapshotter.describe(subject, remark.function)
        return described or without_locations(subject_text(remark))

    def _lose(self, loss: Loss) -> None:
        frame = self._frames[-1]
        frame.losses.append(loss)
        if not frame.returned:
            self._explain_losses(frame)

    def _explain_losses(self, frame: _Frame) -> None:
        inquiry = Inquiry(frame.losses, list(frame.claims.values()), frame.is_container)
        for loss in frame.losses:
            is_asked = isinstance(loss, events.AnalysisInvalidated)
            analyses = (
                [loss.analysis] if isinstance(loss, events.AnalysisInvalidated) else loss.cleared
            )
            if is_asked and not frame.returned:
                causes: tuple[str, ...] = (f"{self._culprit(frame)} dropped it while editing",)
            else:
                causes = tuple(map(printable, inquiry.causes(loss))) if analyses else ()
            for analysis in analyses:
                unit, name = self._units.of(loss), printable(analysis.name)
                frame.notes.append(
                    Note("dropped" if is_asked else "cleared", unit, name, "", causes)
                )
            if _is_collateral(loss, frame):
                inquiry.quirks["whole-level"] = quirk("whole-level", "", [])
        frame.notes += [Note("quirk", frame.unit, *pair) for pair in inquiry.quirks.items()]
        frame.losses.clear()

    # Quirks

    def _note_quirk(self, name: str, culprit: str, analyses: list[Any]) -> None:
        frame, names = self._frames[-1], [analysis.name for analysis in analyses]
        frame.notes.append(Note("quirk", frame.unit, name, printable(quirk(name, culprit, names))))

    def _note_loop_quirks(self, event: events.PassFinished, changes: list[Change]) -> None:
        claim, loop = self._frames[-1].claims[""], event.unit
        if changes and not event.preserved.is_preserved(LoopAnalysis):
            self._note_quirk("trust", claim.culprit, [])
        if loop.is_deleted:
            return
        kept = [each for each in event.analyses.cached_results(loop) if not claim.keeps(each)]
        if event.is_cut_short and kept:
            self._note_quirk("revisit", claim.culprit, kept)
        around = event.analyses.cached_results(loop.parent) if loop.parent and changes else {}
        if kept := [each for each in around if not claim.keeps(each)]:
            self._note_quirk("parent", claim.culprit, kept)

    def _note_deferred_read(self, hit: events.CacheHit) -> None:
        reader = self._units.table[self._frames[-1].unit].level
        if reader == hit.level or not hit.analysis.is_checked or self._frames[-1].is_container:
            return
        # The adaptor that leads out of the result's level holds the claims it has not heard yet.
        adaptor = next((f for f in reversed(self._frames) if self._level_of(f) == hit.level), None)
        for claim in adaptor.claims.values() if adaptor and adaptor.is_container else ():
            if not claim.keeps(hit.analysis):
                self._note_quirk("deferred", claim.culprit, [hit.analysis])
                return

    def _level_of(self, frame: _Frame) -> str:
        return self._units.table[frame.unit].level


def _functions_in_reach(event: events.PassReturned) -> Iterable[Any]:
    context = event.analyses.context
    return context.functions(context.module) if event.function is None else [event.function]


def _call_graph_news(event: events.FunctionDeleted | events.ComponentsChanged) -> str:
    if isinstance(event, events.FunctionDeleted):
        return f"deleted function {event.where}"
    queued = ", ".join(each.name for each in event.queued)
    return f"the calls have changed, so it goes on with {event.where}, and then visits {queued}"


def _error_text(error: Exception) -> str:
    if isinstance(error, LooppmError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _is_collateral(loss: Loss, frame: _Frame) -> bool:
    """Whether a loop lost results because a running pass cleared some function."""
    if not isinstance(loss, events.ResultsCleared) or frame.returned:
        return False
    return (
        loss.reason is events.ClearReason.WHOLE_LEVEL
        and loss.level is Level.LOOP
        and bool(loss.cleared)
    )

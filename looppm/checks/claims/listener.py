"""The checker's walk through a run: which check happens at which event.

When a pass starts, the functions are fingerprinted and the results it may keep are judged. When it
returns, new fingerprints show what it edited. If anything, then in this order:

1. It kept to its own function (`scope`) or component, and the call graph can follow it (`calls`).
2. The IR is well formed, so that the later checks can rely on it (`form`).
3. It admitted the edit (`scope`).
4. After a loop pass: the bundle is right (`results`), the updater was told (`loops`), and it kept
   to its own nest (`scope`).
5. Once invalidation is done, what survived is right, and so is what it claimed for outer levels.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from looppm.analyses import CallGraphAnalysis
from looppm.analyses.comparison import first_difference
from looppm.checks.claims import blame, scope
from looppm.checks.claims.advice import Adviser
from looppm.checks.claims.blame import Edit, Evidence
from looppm.checks.claims.calls import CallLedger
from looppm.checks.claims.form import FormInspector
from looppm.checks.claims.loops import LoopLedger, LoopShapes
from looppm.checks.claims.results import ResultAuditor, claimed, entries_of, entry_for
from looppm.checks.claims.watch import States, Watch, differing
from looppm.core import events
from looppm.core.cache import Entry
from looppm.core.level import Level
from looppm.core.passes import DefinedPass
from looppm.core.preserved import is_standard
from looppm.core.store import ResultStore
from looppm.pipeline.fingerprint import Fingerprint

_Unit = tuple[ResultStore, Any]
_Cached = tuple[ResultStore, Entry]


@dataclass
class _Execution:
    """A pass that is running."""

    event: events.PassStarted
    start: States
    ledger: LoopLedger | None = None
    calls: CallLedger | None = None
    was_closed: bool = False
    admitted: States = field(default_factory=dict)
    """The functions that it has invalidated by itself, as they were then."""
    is_module_admitted: bool = False
    has_run_others: bool = False
    has_returned: bool = False
    is_idle: bool = False
    """Whether it is known to have changed nothing."""
    held: list[Entry] = field(default_factory=list)


class Checker:
    """Raises `VerificationError` at the first pass whose claims or edits break the contract.

    At the end of a run, `advice` lists what passes could have kept. It is also written to `stream`,
    by default standard error, unless `quiet`.
    """

    needs_live_run = True

    def __init__(self, *, quiet: bool = False, stream: TextIO | None = None) -> None:
        self._stream = stream
        self._quiet = quiet
        self._reset()

    @property
    def advice(self) -> list[str]:
        """What passes dropped needlessly, or kept though a fresh result would be stronger."""
        return self._adviser.advice()

    def for_own_passes(self) -> "Checker":
        """A checker for the passes that run on a bridge's `host`, outside the lifted module."""
        return Checker(quiet=True)

    def __call__(self, event: events.Event) -> None:
        if event.analyses.context.running is None:
            self._between_passes(event)
        match event:
            case events.PassStarted() if not event.pass_.is_container:
                self._start(event)
            case events.PassReturned() if not event.pass_.is_container:
                self._check_edits(event)
            case events.PassFinished():
                self._finish(event)
            case events.InvalidationStarted() | events.ResultsCleared():
                self._note_admission(event)
            case events.LoopScheduled() | events.LoopDeleted():
                self._note_updater_call(event)
            case events.CacheHit():
                self._check_read(event)
            case _:
                self._auditor.note(event)

    def _reset(self) -> None:
        self._running: list[_Execution] = []
        self._watch = Watch()
        self._shapes = LoopShapes()
        self._adviser = Adviser()
        self._auditor = ResultAuditor(self._adviser)
        self._form = FormInspector()

    def _between_passes(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._reset()
            case events.RunFinished() if not self._quiet:
                (self._stream or sys.stderr).writelines(f"advice: {s}\n" for s in self.advice)
            case events.PassStarted() | events.AnalysisStarted() | events.CacheHit():
                # Managers that are run by hand give no notice of an exception, or of a user's edit.
                self._running = [each for each in self._running if each.has_returned]
                if self._watch.has_news(self._watch.look(event)):
                    self._auditor.edits.append(blame.OUTSIDE_EDIT)

    # Before and during a pass

    def _start(self, event: events.PassStarted) -> None:
        execution = _Execution(event, self._watch.look(event))
        if self._watch.has_news(execution.start):
            edit = blame.OUTSIDE_EDIT
            if self._running:
                edit = Edit(_author(self._running[-1].event), Evidence.SEEN)
            self._auditor.edits.append(edit)
        for enclosing in self._running:
            enclosing.has_run_others = True
        for state in _own_functions(event, execution.start):
            self._form.require_sound_input(state)
            if event.level is Level.LOOP:
                execution.was_closed = self._form.is_closed(state)
                execution.ledger = LoopLedger(event.unit, state, self._shapes)
        graph = event.analyses.context.maintained_result(CallGraphAnalysis)
        if graph is not None and event.level in (Level.CGSCC, Level.FUNCTION):
            execution.calls = CallLedger(event, graph)
        for analyses, entry in _results([*_own_and_inner_units(event), *_outer_units(event)]):
            self._auditor.judge(analyses, entry)
        self._running.append(execution)

    def _note_admission(self, event: events.InvalidationStarted | events.ResultsCleared) -> None:
        # A pass that runs others has its invalidating done for it, by their manager.
        for execution in (each for each in self._running if not each.has_returned):
            execution.is_module_admitted |= event.level is Level.MODULE
            if event.level is Level.FUNCTION:
                state = self._watch.look(event).get(id(event.unit))
                if state is not None:
                    execution.admitted[id(event.unit)] = state

    def _note_updater_call(self, event: events.LoopScheduled | events.LoopDeleted) -> None:
        for execution in self._running:
            if execution.ledger is not None:
                execution.ledger.note(event)

    def _check_read(self, event: events.CacheHit) -> None:
        entry = entry_for(event)
        verdict = self._auditor.last_verdict(entry)
        is_in_doubt = entry.instance.is_checked and not self._auditor.is_judged(entry)
        # In the middle of its edits, a pass may fetch a result in order to update it.
        if is_in_doubt and not self._is_editing(event):
            verdict = self._auditor.judge(event.analyses, entry)
        if verdict.is_wrong:
            raise blame.stale_read(event, verdict)

    def _is_editing(self, event: events.Event) -> bool:
        return bool(self._running) and self._watch.look(event) != self._running[-1].start

    # After a pass

    def _check_edits(self, event: events.PassReturned) -> None:
        while self._running[-1].event.pass_ is not event.pass_:
            self._running.pop()  # It ran a pass that failed, and caught the exception.
        execution = self._running[-1]
        start, present = execution.start, self._watch.look(event)
        execution.has_returned, execution.held = True, event.analyses.entries(event.unit)
        self._note_edit(event, execution, present)
        touched = list(differing(start, present))
        changes = [(start[key], present[key]) for key in touched if key in start]
        scope.check_own_function(event, changes)
        if execution.calls is not None:
            execution.calls.check(event, [after for _, after in changes], execution.admitted)
        added = [present[key] for key in touched if key not in start]
        removed = [start[key] for key in differing(present, start) if key not in present]
        scope.check_function_list(event, added, removed)
        for state in (*(after for _, after in changes), *added):
            self._form.check(event, state, execution.was_closed)
        for before, after in changes:
            if (admitted := execution.admitted.get(id(after.function), before)) is not after:
                scope.check_admitted(event, (admitted, after))
        if event.level is Level.MODULE and present != start and not execution.is_module_admitted:
            scope.check_module_admitted(event)
        if execution.ledger is not None:
            outer = _results(_outer_units(event))
            self._require_right(each for each in outer if is_standard(each[1].analysis))
            execution.ledger.check(event, present.get(id(event.function)))
            for change in changes:
                scope.check_own_nest(event, change, execution.ledger.editable)

    def _note_edit(
        self, event: events.PassReturned, execution: _Execution, present: States
    ) -> None:
        is_opaque = any(state.is_opaque for state in _own_functions(event, present))
        is_same = present is execution.start or present == execution.start
        execution.is_idle = is_same and not is_opaque
        if self._watch.has_news(present) or not (
            is_same or present.keys() == execution.start.keys()
        ):
            evidence = Evidence.SEEN
        elif not event.preserved.are_all_preserved:
            evidence = Evidence.ADMITTED
        elif is_opaque:
            evidence = Evidence.POSSIBLE
        else:
            return
        self._auditor.edits.append(Edit(_author(event), evidence, event))

    def _finish(self, event: events.PassFinished) -> None:
        execution = None if event.pass_.is_container else self._running.pop()
        is_asked = not (event.is_cut_short or (event.level is Level.LOOP and event.unit.is_deleted))
        # Inner passes have answered for their own units. LLVM's quirks may have kept the rest.
        is_delegating = execution is None or execution.has_run_others
        if is_asked and (event.level is Level.LOOP or is_delegating):
            self._require_right(_results([(event.analyses, event.unit)]))
        elif is_asked:
            self._require_right(_results(_own_and_inner_units(event)))
        if execution is None:
            return
        for analyses, unit in _outer_units(event):
            entries = claimed(entries_of(analyses, unit), event.preserved)
            self._require_right((analyses, e) for e in entries if not _is_walked(analyses, e))
        if is_asked and not is_delegating and isinstance(event.pass_, DefinedPass):
            self._advise(event, execution)

    def _require_right(self, results: Iterable[_Cached]) -> None:
        for analyses, entry in results:
            if self._auditor.last_verdict(entry).is_wrong:
                continue  # It was stale before this pass, which matters only if it is read.
            verdict = self._auditor.judge(analyses, entry)
            if verdict.difference is None or verdict.overtaken_by is not None:
                continue
            if verdict.is_wrong:
                where = analyses.describe(entry.unit)
                raise blame.false_claim(entry, where, verdict)
            if culprit := verdict.suspects[-1].event:
                name = entry.analysis.name
                self._adviser.note_weaker(culprit.pass_.name, name, verdict.difference)

    def _advise(self, event: events.PassFinished, execution: _Execution) -> None:
        if event.preserved.is_set_preserved(event.level.all_analyses):
            return
        kept = event.analyses.entries(event.unit)
        dropped = [e for e in execution.held if e not in kept and e.instance.is_checked]
        if execution.is_idle:
            if dropped:
                self._adviser.note_idle(event.pass_.name)
            return
        for entry in dropped:
            with event.analyses.recomputed(entry) as fresh:
                was_right = first_difference(entry.result, fresh) is None
            self._adviser.note_dropped(event.pass_.name, entry.analysis.name, was_right)


def _author(event: events.PassStarted | events.PassReturned) -> str:
    return event.pass_.name + ("" if event.level is Level.MODULE else f" on {event.where}")


def _own_functions(event: events.Event, states: States) -> list[Fingerprint]:
    if event.level is Level.CGSCC:
        return [states[id(each)] for each in event.unit if id(each) in states]
    if (own := event.function) is None:
        return list(states.values())
    return [states[id(own)]] if id(own) in states else []


def _results(units: Iterable[_Unit]) -> Iterator[_Cached]:
    for analyses, unit in units:
        entries = entries_of(analyses, unit)
        yield from ((analyses, entry) for entry in entries if not _is_walked(analyses, entry))


def _is_walked(analyses: ResultStore, entry: Entry) -> bool:
    """Whether it is the call graph in the middle of a walk, when `calls` looks after it."""
    is_graph = entry.analysis is CallGraphAnalysis
    return is_graph and analyses.context.maintained_result(CallGraphAnalysis) is not None


def _outer_units(event: events.Event) -> list[_Unit]:
    """Innermost first."""
    return event.analyses.enclosing(event.unit)


def _own_and_inner_units(event: events.Event) -> list[_Unit]:
    """All that the pass may edit. Functions come first: the rest is recomputed from theirs."""
    analyses = event.analyses
    if event.level is Level.LOOP:
        units = [(analyses, loop) for loop in event.unit.outermost.preorder()]
    else:
        units = [(analyses, event.unit)]
    for outer, unit in units:
        units += outer.inside(unit)
    return sorted(units, key=lambda each: each[0].level is Level.MODULE)

"""The checker's walk through a run: which check happens at which event.

When a pass starts, the functions are fingerprinted and the results it may keep are judged. When it
returns, new fingerprints show what it edited. If anything, then in this order:

1. It kept to its own function (`scope`).
2. The IR is well formed, so that the later checks can rely on it.
3. It admitted the edit (`scope`).
4. After a loop pass: the bundle is right (`results`), the updater was told (`loops`), and it kept
   to its own nest (`scope`).
5. What it claimed for outer levels is right and, once invalidation is done, so is what survived.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from looppm import ir
from looppm.analyses.verifier import verify_function
from looppm.checker import scope
from looppm.checker.advice import Adviser
from looppm.checker.fingerprint import Fingerprint
from looppm.checker.loops import LoopLedger
from looppm.checker.results import Edit, ResultAuditor, claimed, entries_of
from looppm.core import events
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.cache import Entry
from looppm.core.context import Context
from looppm.core.errors import VerificationError
from looppm.core.level import Level
from looppm.core.passes import DefinedPass
from looppm.core.preserved import ALL_AT_LEVEL, key_of

_Fingerprints = dict[int, Fingerprint]
_Cached = tuple[AnalysisManager, Entry]


@dataclass
class _Execution:
    """A pass that is running."""

    start: _Fingerprints
    ledger: LoopLedger | None
    admitted: _Fingerprints = field(default_factory=dict)
    """The functions that it has invalidated by itself, as they were then."""
    is_module_admitted: bool = False
    has_returned: bool = False
    has_edited: bool = False
    held: list[Entry] = field(default_factory=list)


class Checker:
    """Raises `VerificationError` at the first pass whose claims or edits break the contract.

    At the end of a run, `advice` lists what passes could have kept. It is also written to `stream`,
    by default standard error, unless `quiet`.
    """

    def __init__(self, stream: TextIO | None = None, *, quiet: bool = False) -> None:
        self._stream = stream
        self._quiet = quiet
        self._reset()

    @property
    def advice(self) -> list[str]:
        """What passes dropped needlessly, or kept though a fresh result would be stronger."""
        return self._adviser.advice()

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._reset()
            case events.PassStarted() if not event.pass_.is_container:
                self._start(event)
            case events.PassReturned() if not event.pass_.is_container:
                self._check_edits(event, self._running[-1])
            case events.PassFinished():
                self._finish(event)
            case events.InvalidationStarted():
                self._note_invalidation(event)
            case events.LoopScheduled() | events.LoopDeleted():
                self._note_updater_call(event)
            case events.AnalysisFinished():
                self._auditor.note_computed(_entry_for(event))
            case events.CacheHit():
                self._check_read(event)
            case events.RunFinished() if not self._quiet:
                (self._stream or sys.stderr).writelines(f"advice: {s}\n" for s in self.advice)

    def _reset(self) -> None:
        self._running: list[_Execution] = []
        self._latest: _Fingerprints = {}
        self._auditor = ResultAuditor()
        self._adviser = Adviser()

    def _fingerprints(self, context: Context) -> _Fingerprints:
        self._latest = {
            id(function): Fingerprint.of(context.host, function, self._latest.get(id(function)))
            for function in context.functions(context.module)
        }
        return self._latest

    # Before and during a pass

    def _start(self, event: events.PassStarted) -> None:
        for analyses, entry in (*_own_and_inner_results(event), *_outer_results(event)):
            self._auditor.judge(analyses, entry)
        ledger = LoopLedger(event.unit) if event.level is Level.LOOP else None
        self._running.append(_Execution(self._fingerprints(event.analyses.context), ledger))

    def _note_invalidation(self, event: events.InvalidationStarted) -> None:
        # A pass that runs others has its invalidating done for it, by their manager.
        for execution in (each for each in self._running if not each.has_returned):
            execution.is_module_admitted |= event.level is Level.MODULE
            if event.level is Level.FUNCTION:
                present = self._fingerprints(event.analyses.context)
                execution.admitted.update({k: present[k] for k in present if k == id(event.unit)})

    def _note_updater_call(self, event: events.LoopScheduled | events.LoopDeleted) -> None:
        for execution in self._running:
            if execution.ledger is not None:
                execution.ledger.note(event)

    def _check_read(self, event: events.CacheHit) -> None:
        entry = _entry_for(event)
        if not entry.instance.is_checked or self._auditor.is_known_right(entry):
            return
        if self._running and self._fingerprints(event.analyses.context) != self._running[-1].start:
            # In the middle of its edits, a pass may fetch a result in order to update it.
            if not self._auditor.was_wrong(entry):
                return
        elif not self._auditor.judge(event.analyses, entry).is_wrong:
            return
        raise self._auditor.stale_read(event, entry)

    # After a pass

    def _check_edits(self, event: events.PassReturned, execution: _Execution) -> None:
        start, present = execution.start, self._fingerprints(event.analyses.context)
        execution.has_returned, execution.has_edited = True, present != start
        execution.held = event.analyses.entries(event.unit)
        changes = [(start[k], new) for k, new in present.items() if start.get(k, new) is not new]
        if execution.has_edited:
            self._auditor.edits.append(Edit(event, event.where))
            scope.check_own_function(event, changes)
        for _, after in changes:
            _verify(event, after.function)
        for before, after in changes:
            if (admitted := execution.admitted.get(id(after.function), before)) is not after:
                scope.check_admitted(event, (admitted, after))
        if (
            event.level is Level.MODULE
            and execution.has_edited
            and not execution.is_module_admitted
        ):
            scope.check_module_admitted(event)
        if execution.ledger is not None:
            self._check_loop_pass(event, execution.ledger, changes)
        for analyses, unit in _outer_units(event):
            entries = claimed(entries_of(analyses, unit), event.preserved)
            self._require_right(event, [(analyses, entry) for entry in entries])

    def _check_loop_pass(
        self, event: events.PassReturned, ledger: LoopLedger, changes: list[scope.Change]
    ) -> None:
        bundle = [cached for cached in _outer_results(event) if cached[1].analysis.key is not None]
        self._require_right(event, bundle)
        ledger.check(event)
        for change in changes:
            scope.check_own_nest(event, change, ledger.territory)

    def _finish(self, event: events.PassFinished) -> None:
        execution = None if event.pass_.is_container else self._running.pop()
        if event.is_cut_short or (event.level is Level.LOOP and event.unit.is_deleted):
            return
        if execution is not None or event.level is not Level.LOOP:
            self._require_right(event, list(_own_and_inner_results(event)))
        if execution is not None and isinstance(event.pass_, DefinedPass):
            self._advise(event, execution)

    def _require_right(
        self, event: events.PassReturned | events.PassFinished, results: list[_Cached]
    ) -> None:
        for analyses, entry in results:
            is_inner_loop = analyses.level is Level.LOOP and event.pass_.is_container
            if is_inner_loop or self._auditor.was_wrong(entry):
                continue  # One of LLVM's quirks kept it, or may have.
            verdict = self._auditor.judge(analyses, entry)
            if verdict.is_wrong:
                raise self._auditor.false_claim(analyses, entry)
            if verdict.difference and self._auditor.edits:
                culprit = self._auditor.edits[-1].event.pass_.name
                self._adviser.note_weaker(culprit, entry.analysis.name, verdict.difference)

    def _advise(self, event: events.PassFinished, execution: _Execution) -> None:
        if event.preserved.is_set_preserved(ALL_AT_LEVEL[event.level]):
            return
        kept = event.analyses.entries(event.unit)
        dropped = [e for e in execution.held if e not in kept and e.instance.is_checked]
        if dropped and not execution.has_edited:
            self._adviser.note_idle(event.pass_.name)
        for entry in dropped if execution.has_edited else ():
            was_right = self._auditor.judge(event.analyses, entry).difference is None
            self._adviser.note_dropped(event.pass_.name, entry.analysis.name, was_right)


def _verify(event: events.PassReturned, function: Any) -> None:
    if isinstance(function, ir.Function):
        try:
            verify_function(function, lcssa=event.level is Level.LOOP)
        except VerificationError as error:
            raise VerificationError(
                f"{event.pass_.name} on {event.where} left the IR malformed, {error}"
            ) from None


def _entry_for(event: events.AnalysisFinished | events.CacheHit) -> Entry:
    key = key_of(event.analysis)
    return next(e for e in event.analyses.entries(event.unit) if key_of(e.analysis) == key)


def _outer_units(event: events.Event) -> list[tuple[AnalysisManager, Any]]:
    context = event.analyses.context
    units = [(Level.MODULE, context.module), (Level.FUNCTION, event.function)]
    return [
        (context.managers[level], unit) for level, unit in units[: list(Level).index(event.level)]
    ]


def _outer_results(event: events.Event) -> Iterator[_Cached]:
    for analyses, unit in reversed(_outer_units(event)):
        yield from ((analyses, entry) for entry in entries_of(analyses, unit))


def _own_and_inner_results(event: events.Event) -> Iterator[_Cached]:
    """Functions come first, since the others are recomputed from their results."""
    managers = event.analyses.context.managers
    levels = {
        Level.MODULE: (Level.FUNCTION, Level.LOOP, Level.MODULE),
        Level.FUNCTION: (Level.FUNCTION, Level.LOOP),
        Level.LOOP: (Level.LOOP,),
    }[event.level]
    for level in levels:
        for unit in [event.unit] if level is event.level else managers[level].units():
            if level is Level.LOOP and unit.is_deleted:
                continue
            if event.level is Level.MODULE or level is event.level or unit.function is event.unit:
                yield from ((managers[level], entry) for entry in entries_of(managers[level], unit))

"""Retelling a run of opt as the events that looppm's own managers would give.

The whole run is first turned into a script of events and edits, and only then played. That way a
loop can be queued before the visit that reveals it, and an unclear log gives no events at all.

LLVM does not say what a pass preserved, or when a cached result is read. So a pass claims nothing
if it changed the code and everything if not, and there are no cache hits.
"""

from collections import defaultdict
from functools import cache
from itertools import takewhile
from typing import Any

from looppm.core import events
from looppm.core.analysis import Analysis
from looppm.core.level import Level
from looppm.core.preserved import PreservedAnalyses
from looppm.core.store import ResultStore
from looppm.levels import AnalysisManagers
from looppm.llvm.names import quote
from looppm.llvm.opt.history import Edit, History
from looppm.llvm.opt.host import (
    ListedComponent,
    ListedFunction,
    ListedLoop,
    ListingHost,
    UnknownLoop,
    place_of,
)
from looppm.llvm.opt.listing import definitions
from looppm.llvm.opt.log import CLEARED, COMPUTED, DROPPED, CacheLine, Execution, Message, UnitName
from looppm.llvm.opt.names import name_of_class
from looppm.llvm.opt.outline import Outline
from looppm.llvm.opt.watching import UNNAMED_LOOP
from looppm.llvm.opt.worklist import Occasion, note_visit

_STALE_LOOP = "<possibly invalidated loop>"
_LEVELS_BEHIND = {"function-proxy": Level.FUNCTION, "cgscc-proxy": Level.CGSCC}
"""When one of these proxies is dropped, a whole level is cleared without a word."""


class Relay:
    """The script of `run`."""

    def __init__(self, run: Execution, printed_pipeline: str) -> None:
        self._history, self._outline = History(), Outline(run, printed_pipeline)
        self._module = self._history.module
        managers = AnalysisManagers(ListingHost())
        self._context = managers.module.context
        self._context.module = self._module
        components = ResultStore(
            Level.CGSCC, self._context, managers.module, lambda _: self._module, lambda _: ()
        )
        stores = (managers.module, components, managers.function, managers.loop)
        self._stores = {store.level: store for store in stores}
        self._cached: dict[tuple[Level, Any], list[Analysis[Any]]] = defaultdict(list)
        self._occasions: list[Occasion] = []
        self._script: list[events.Event | Edit | Occasion] = []
        self._script += self._history.read(run.before or run.after or "", run.unit)
        self._add(events.RelayStarted, Level.MODULE, self._module, self._outline.pipeline)
        self._add_contents(run, self._module, run.contents)
        self._add_edits(run, self._module)

    def play(self, listeners: list[events.Listener]) -> None:
        """Tell `listeners` of the run."""
        self._context.listeners = listeners
        for function in self._module.functions.values():
            function.version = None
        for entry in self._script:
            if isinstance(entry, Edit):
                entry.function.version = entry.version
                self._module.edited.append(entry.function)
            elif isinstance(entry, Occasion):
                for loop, reason in entry.pushes():
                    self._context.emit(events.LoopScheduled(self._stores[Level.LOOP], loop, reason))
            else:
                self._context.emit(entry)

    def _add(self, event: type[events.Event], level: Level, unit: Any, *fields: Any) -> None:
        self._script.append(event(self._stores[level], unit, *fields))

    # Passes

    def _add_contents(
        self, execution: Execution, unit: Any, contents: list[Execution | CacheLine]
    ) -> None:
        for each in contents:
            if isinstance(each, CacheLine):
                self._add_cache_line(each, execution, unit)
            else:
                self._add_execution(each, execution, unit)

    def _add_execution(self, execution: Execution, parent: Execution, around: Any) -> None:
        pass_, level = self._outline.passes[execution], execution.unit.level
        if execution.before is not None:
            self._script += self._history.read(execution.before, execution.unit)
        if level is Level.LOOP:
            unit = self._enter_loop(execution, parent, around)
        else:
            unit = self._unit(execution.unit, around, execution.size)
        if execution.is_skipped:
            self._add(events.PassProposed, level, unit, pass_, ["optnone"])
            self._add(events.PassSkipped, level, unit, pass_, ["optnone"])
            return
        self._add(events.PassStarted, level, unit, pass_)
        end = len(execution.contents) - len([*takewhile(_is_loss, reversed(execution.contents))])
        self._add_contents(execution, unit, execution.contents[:end])
        for is_declined, messages in ((False, execution.messages), (True, execution.missed)):
            for message in messages:
                subject = _subject(message, execution, unit)
                self._add(events.Remark, level, unit, pass_, subject, message.text, is_declined)
        occasions = self._add_edits(execution, unit)
        is_idle = all(each.after is None for each in (execution, *execution.walk()))
        claim = PreservedAnalyses.all() if is_idle else PreservedAnalyses.none()
        is_cut_short = execution.is_cut_short and level is Level.LOOP
        self._add(events.PassReturned, level, unit, pass_, claim, is_cut_short)
        self._script += occasions
        self._add_contents(execution, unit, execution.contents[end:])
        self._add(events.PassFinished, level, unit, pass_, claim, is_cut_short)

    def _add_edits(self, execution: Execution, unit: Any) -> list[Occasion]:
        """Apply what a pass did. That of a loop pass is an occasion for queuing loops."""
        if execution.unit.level is Level.CGSCC and not execution.is_container:
            self._remove_dead_functions(execution)
        if execution.after is None:
            return []
        before = unit.function.version if execution.unit.level is Level.LOOP else None
        self._script += self._history.read(execution.after, execution.unit, execution.headers)
        if before is None:
            return []
        fate = execution.is_cut_short, execution.is_deleting
        occasion = Occasion(unit.function.version, unit, before, *fate)
        self._occasions.append(occasion)
        return [occasion]

    def _remove_dead_functions(self, execution: Execution) -> None:
        """A pass on a component clears a function's results when it deletes or replaces that."""
        remaining = {} if execution.is_cut_short else dict(definitions(execution.after or ""))
        for name in execution.cleared:
            if name in self._module.functions and name not in remaining:
                self._add(events.FunctionDeleted, Level.FUNCTION, self._module.function(name))
                self._script.append(self._history.remove(name))

    # Loops

    def _enter_loop(self, execution: Execution, parent: Execution, around: Any) -> Any:
        """The loop of `execution`. Directly inside an adaptor, that is the start of a visit."""
        is_visit = parent.unit.level is not Level.LOOP
        if execution.unit.name == UNNAMED_LOOP and not _has_pass_that_ran(execution):
            # Nothing tells which loop it is, and nothing happens to it.
            return UnknownLoop(UNNAMED_LOOP, around) if is_visit else around
        loop = self._history.loop_of(execution)
        if is_visit:
            if execution is next(e for e in parent.children if e.unit.level is Level.LOOP):
                self._occasions = [Occasion(around.version)]
                self._script += self._occasions
            note_visit(loop, self._occasions)
            self._add(events.LoopVisited, Level.LOOP, loop)
        return loop

    def _unit(self, name: UnitName, running: Any, size: int = 0) -> Any:
        """The unit called `name` while a pass runs on the unit `running`."""
        if name.level is Level.MODULE:
            return self._module
        if name.level is Level.FUNCTION:
            return self._module.function(name.name)
        if name.level is Level.CGSCC:
            listed = name.name[1:-1]
            names = [listed] if listed in self._module.functions else listed.split(", ")
            members = (each for each in names if each != "...")
            return ListedComponent(name.name, tuple(map(self._module.function, members)), size)
        if loop := self._history.loop_at(name.function, quote(name.name)):
            return loop
        is_loop = getattr(running, "function", None) is not None
        return running if is_loop else UnknownLoop(name.name, self._module.function(name.function))

    # Analyses

    def _add_cache_line(self, line: CacheLine, execution: Execution, running: Any) -> None:
        if line.kind == CLEARED:
            self._add_clearing(line.unit, execution, running)
            return
        name = UnitName.read(line.unit)
        level, unit = name.level, self._unit(name, running)
        analysis, cached = _analysis(line.analysis, level), self._cached[level, unit]
        if line.kind == COMPUTED:
            cached.append(analysis)
            self._add(events.AnalysisStarted, level, unit, analysis)
            self._add(events.AnalysisFinished, level, unit, analysis, None)
            return
        cached[:] = [each for each in cached if each is not analysis]
        claim = PreservedAnalyses.none()
        self._add(events.AnalysisInvalidated, level, unit, analysis, claim, None, False)
        if level is Level.MODULE and (inner := _LEVELS_BEHIND.get(analysis.name)):
            for key in [key for key, kept in self._cached.items() if key[0] is inner and kept]:
                self._clear(*key, events.ClearReason.WHOLE_LEVEL)

    def _add_clearing(self, name: str, execution: Execution, running: Any) -> None:
        """The log gives only a name here, and for a loop only that of its header."""
        function = getattr(running, "function", running)
        if name == _STALE_LOOP:
            owner = function if isinstance(function, ListedFunction) else ListedFunction("")
            self._clear(Level.LOOP, UnknownLoop(name, owner), events.ClearReason.LOOP_PROXY_LOST)
        elif execution.unit.level is Level.LOOP or _is_other_name(name, execution.unit):
            loop = self._history.loop_at(function.name, quote(name))
            if name == execution.unit.name and execution.is_cut_short:
                loop = running
            if loop is not None:
                self._add(events.LoopDeleted, Level.LOOP, loop)
            reason = events.ClearReason.LOOP_DELETED
            self._clear(Level.LOOP, loop or UnknownLoop(name, function), reason)
        else:
            unit = UnitName.read(name)
            self._clear(unit.level, self._unit(unit, running), events.ClearReason.REQUESTED)

    def _clear(self, level: Level, unit: Any, reason: events.ClearReason) -> None:
        cleared = tuple(self._cached.pop((level, unit), ()))
        self._add(events.ResultsCleared, level, unit, cleared, reason)


def _is_loss(entry: Execution | CacheLine) -> bool:
    """Whether `entry` is of the kind that applying a pass's claim gives."""
    return isinstance(entry, CacheLine) and (entry.kind == DROPPED or entry.unit == _STALE_LOOP)


def _is_other_name(name: str, unit: UnitName) -> bool:
    """A function pass can clear only its function and that function's loops."""
    return unit.level is Level.FUNCTION and name != unit.name


def _has_pass_that_ran(execution: Execution) -> bool:
    return any(not (e.is_container or e.is_skipped) for e in (execution, *execution.walk()))


@cache
def _analysis(class_name: str, level: Level) -> Analysis[Any]:
    analysis: Analysis[Any] = Analysis()
    analysis.name = name_of_class(class_name, level, "analysis")
    analysis.class_name, analysis.level = class_name, level
    return analysis


def _subject(message: Message, execution: Execution, unit: Any) -> Any:
    """The one loop that is written where a remark points, or else that place."""
    if message.place is None:
        return unit
    level = execution.unit.level
    function = unit.function if level is Level.LOOP else unit
    if not level.is_within(Level.FUNCTION) or function.version is None:
        return message.place
    candidates: list[ListedLoop] = [unit] if level is Level.LOOP else list(function.version.forest)
    loops = [loop for loop in candidates if place_of(loop) == message.place]
    is_about_loop = "Loop" in execution.class_name
    return loops[0] if is_about_loop and len(loops) == 1 else message.place

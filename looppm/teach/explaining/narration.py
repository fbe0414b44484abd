"""A record in words.

Steps come in order, with the numbers that the page gives them, under a heading for each function
and for each visit to a loop. Passes that had nothing to say are folded into one line. What one step
says is the business of `wording`.
"""

import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from looppm.core.errors import plural
from looppm.teach.explaining.selection import Selection
from looppm.teach.explaining.turns import Turn, turns
from looppm.teach.explaining.wording import Wording, is_proxy
from looppm.teach.recording.record import Record, Snapshot, Step
from looppm.teach.recording.units import harmless

_MOST_WAITING = 6


def narrate(record: Record, selection: Selection, verbose: bool) -> Iterator[str]:
    """The lines that tell of the selected steps."""
    for line in _Narrator(record, selection, verbose).lines():
        yield harmless(line)


def wrapped(narration: str, width: int) -> str:
    """`narration` for a terminal: a long line goes on further in, and code is left alone."""
    lines = []
    for line in narration.split("\n"):
        text = line.lstrip(" 0123456789")
        indent = " " * (len(line) - len(text) + 4)
        wrapper = textwrap.TextWrapper(
            width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )
        lines += [line] if len(line) <= width or text.startswith("|") else wrapper.wrap(line)
    return "\n".join(lines)


class _Narrator:
    """Walks through a record once, and remembers what the reader has been told."""

    def __init__(self, record: Record, selection: Selection, verbose: bool) -> None:
        self._record = record
        self._selection = selection
        self._is_verbose = verbose
        self._wording = Wording(record, selection, verbose)
        self._margin = len(str(len(record.steps))) + 2
        self._function: int | None = None
        self._part: int | None = None
        self._folded: list[tuple[int, Step]] = []
        self._turns: dict[int, Turn] = {}
        self._state: dict[int | None, Snapshot] = {}

    def lines(self) -> Iterator[str]:
        record = self._record
        yield f"{record.title}: {record.pipeline}" if record.title else record.pipeline
        new_turns = turns(record)
        moments = zip(record.steps, record.worklists(), record.states(), strict=True)
        for number, (step, waiting, state) in enumerate(moments, 1):
            self._state = state
            self._turns |= new_turns.get(number, {})
            if step in self._selection:
                yield from self._step(number, step, waiting)
            self._wording.remember(number, step)
        yield from self._end_fold()
        yield ""
        yield self._summary()
        if _ends_as_it_began(record):
            yield "The changes cancel out: the code ends as it began."
        if record.error:
            yield from f"The run ended early: {record.error}".splitlines()

    def _summary(self) -> str:
        """The totals of the selected steps."""
        steps = [step for step in self._record.steps if step in self._selection]
        ran = [s for s in steps if not s.vetoes and not self._record.nodes[s.node].is_container]
        notes = (note for step in steps for note in step.notes if not is_proxy(note.subject))
        kinds = Counter(note.kind for note in notes)
        changed = sum(bool(step.changes) or step.edits_attributes for step in ran)
        is_relayed = any(self._record.nodes[step.node].is_relayed for step in steps)
        reused = "" if is_relayed else f"{kinds['hit']} reused, "  # LLVM does not tell of hits.
        return (
            f"{plural(len(ran), 'pass')} ran, and {changed} changed the "
            f"code. Analysis results: {kinds['computed']} computed, {reused}"
            f"{kinds['dropped'] + kinds['cleared']} dropped."
        )

    def _step(self, number: int, step: Step, waiting: dict[int, str]) -> Iterator[str]:
        is_fatal = bool(self._record.error) and number == len(self._record.steps)
        visited = next((note.unit for note in step.notes if note.kind == "visited"), None)
        is_told = is_fatal or self._wording.has_news(step)
        if is_told:
            yield from self._end_fold()
            yield from self._headings(step.unit)
            yield from self._tell(number, step, is_fatal, waiting if visited is None else None)
        elif not self._record.nodes[step.node].is_container:
            if self._folded and self._folded[-1][1].unit != step.unit:
                yield from self._end_fold()
            yield from self._headings(step.unit)
            self._folded.append((number, step))
            if self._is_verbose or self._selection.nodes is not None:
                yield from self._end_fold()
        if visited is not None and self._selection.has_loop(visited):
            yield from self._end_fold()
            yield from self._headings(step.unit)
            yield from self._visit(number, visited, waiting, is_numbered=not is_told)

    def _tell(
        self, number: int, step: Step, is_fatal: bool, waiting: dict[int, str] | None
    ) -> Iterator[str]:
        depth, headline = self._depth(step), self._wording.headline(step, is_fatal)
        details = list(self._wording.details(step))
        if len(details) == 1 and headline.endswith(": no change"):
            headline += f"; {details.pop()}"
        yield self._line(depth, headline, number)
        for detail in details:
            yield self._line(depth + 1, detail)
        is_rescheduling = any(note.kind in ("scheduled", "deleted") for note in step.notes)
        # After a visit that is cut short, the next line shows the worklist anyway.
        if waiting is not None and is_rescheduling and not step.is_cut_short:
            yield self._line(depth + 1, f"the worklist is now: {self._listed(waiting)}")

    def _visit(
        self, number: int, loop: int, waiting: dict[int, str], is_numbered: bool
    ) -> Iterator[str]:
        self._part = loop
        why = f", because {self._turns[loop].visited}" if loop in self._turns else ""
        rest = f"; waiting: {self._listed(waiting)}" if waiting else ""
        following = self._record.steps[number : number + 1]
        idle = "" if any(step.unit == loop for step in following) else " (no pass runs on it)"
        text = f"visit {self._label(loop)}{self._later_header(loop)}{why}{idle}{rest}"
        yield self._line(1, text, number if is_numbered else None)

    def _later_header(self, loop: int) -> str:
        """Traces call a loop by the header that it has at the time."""
        unit = self._record.units[loop]
        loops = self._state[unit.function].loops if unit.function in self._state else ()
        name = next((each.name or each.header for each in loops if each.unit == loop), unit.name)
        return "" if name.lstrip("%") == unit.name.lstrip("%") else f", now headed by {name}"

    def _headings(self, unit: int) -> Iterator[str]:
        """Say where `unit` is, unless the last headings did."""
        place = self._record.units[unit]
        function = unit if place.level == "cgscc" else place.function or 0
        if function != self._function:
            kind = "component" if place.level == "cgscc" else "function"
            yield ""
            yield self._line(0, f"{kind} {self._label(function)}" if function else "module")
        if place.is_part and unit not in (function, self._part):
            yield self._line(1, f"{place.level} {place.label}")
        self._function, self._part = function, unit if place.is_part else None

    def _end_fold(self) -> Iterator[str]:
        """One line for the passes that have had nothing to say since the last line."""
        if not self._folded:
            return
        number, first = self._folded[0]
        steps = [step for _, step in self._folded]
        names = ", ".join(self._record.nodes[step.node].name for step in steps)
        kinds = Counter(note.kind for step in steps for note in step.notes)
        asides = [plural(kinds[kind], f"cache {kind}") for kind in ("hit", "miss") if kinds[kind]]
        if kinds["declined"]:
            asides.append("declined as before")
        aside = f" ({', '.join(asides)})" if asides else ""
        yield self._line(self._depth(first), f"{names}: no change{aside}", number)
        self._folded.clear()

    def _listed(self, waiting: dict[int, str]) -> str:
        """The worklist, next loop first."""
        labels = [self._label(loop) for loop in islice(reversed(waiting), _MOST_WAITING)]
        rest = len(waiting) - len(labels)
        listing = ", ".join(labels) or "empty"
        return f"{listing} and {rest} more" if rest > 0 else listing

    def _depth(self, step: Step) -> int:
        place = self._record.units[step.unit]
        return 2 if place.is_part and place.level != "cgscc" else 1

    def _label(self, unit: int) -> str:
        return self._record.units[unit].label

    def _line(self, depth: int, text: str, number: int | None = None) -> str:
        return f"{number or '':>{self._margin - 2}}  {'  ' * depth}{text}".rstrip()


def _ends_as_it_began(record: Record) -> bool:
    """Whether passes changed the code, and others undid all of that."""
    if any(step.edits_attributes for step in record.steps):
        return False
    changes = [change for step in record.steps for change in step.changes]
    first = {change.function: change.before for change in reversed(changes)}
    last = {change.function: change.after for change in changes}
    return bool(changes) and all(
        _code(record, first[function]) == _code(record, last[function]) for function in first
    )


def _code(record: Record, position: int | None) -> object:
    if position is None:
        return None
    snapshot = record.snapshots[position]
    return snapshot.blocks, snapshot.text

"""One step in words: a headline, and its notes in the order in which they happened.

Notes that say the same of different subjects share a line. The short view also leaves out the ends
of long lists, and the managers' own bookkeeping: the proxies, and the cache hits of the adaptors.
"""

import difflib
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from looppm.core.events import ScheduleReason
from looppm.teach.record import Change, Note, Record, Step
from looppm.teach.selection import Selection

_LOSSES = ("dropped", "cleared")
_REMARKS = ("applied", "declined")
_CACHE_WORDS = {
    "computed": "computed",
    "hit": "cache hit",
    "miss": "cache miss",
    "dropped": "dropped",
    "cleared": "cleared",
}
_PROXIES = ("function-proxy", "loop-proxy")
_MOST_REMARKS = 4
_MOST_NAMES = 8
_SHORT_LINE = 80


def plural(count: int, noun: str) -> str:
    """As in "1 step" and "2 steps"."""
    return f"{count} {noun}{'s' * (count != 1)}"


class Wording:
    """Puts the steps of one record into words. It must `remember` each, told or not, in order."""

    def __init__(self, record: Record, selection: Selection, verbose: bool) -> None:
        self._record = record
        self._selection = selection
        self._is_verbose = verbose
        self._lost_at: dict[tuple[int, str], int] = {}

    def remember(self, number: int, step: Step) -> None:
        """Note what `step` lost, to say later why it is computed again."""
        self._lost_at |= {(n.unit, n.subject): number for n in step.notes if n.kind in _LOSSES}

    def has_news(self, step: Step) -> bool:
        """Whether there is more to say of `step` than that it ran."""
        is_close_look = self._is_verbose or self._selection.nodes is not None
        routine = () if is_close_look else ("hit",)
        notes = self._notes(step)
        return bool(step.changes or step.vetoes) or any(n.kind not in routine for n in notes)

    def headline(self, step: Step, is_fatal: bool) -> str:
        """Who ran, what became of the code, and what was claimed."""
        node = self._record.nodes[step.node]
        name = f"{node.name}(...)" if node.is_container and step.node else node.name
        if is_fatal:
            return f"{name}: the run ended here"
        if node.is_container:
            unit = self._label(step.unit) if step.unit else "the module"
            return f"{name} is done with {unit}; preserves {step.claim}" if step.claim else name
        if step.vetoes:
            return f"{node.name}: skipped ({'; '.join(step.vetoes)})"
        outcome = f"changed the code{self._extent(step)}" if step.changes else "no change"
        is_obvious = step.claim == "all" and not step.changes
        return f"{node.name}: {outcome}" + f"; preserves {step.claim}" * (not is_obvious)

    def details(self, step: Step) -> Iterator[str]:
        """The lines below the headline."""
        groups = self._grouped(step)
        remarks = [group for group in groups if group[0].kind in _REMARKS]
        # What a pass did says more than what it declined.
        remarks.sort(key=lambda group: group[0].kind)
        surplus = [] if self._is_verbose else remarks[_MOST_REMARKS:]
        left_out = set(map(id, surplus))
        last_remark = next((g for g in reversed(groups) if g[0].kind in _REMARKS), None)
        for group in groups:
            if id(group) not in left_out:
                yield from self._group_lines(step, group)
            if surplus and group is last_remark:
                yield f"and {plural(sum(map(len, surplus)), 'more remark')}"
        if step.is_cut_short:
            yield "this visit ends here: the loop's remaining passes do not run"
        for change in step.changes if self._is_verbose else ():
            if self._selection.has_function_of(change.function):
                yield from self._difference(step, change)

    def _notes(self, step: Step) -> list[Note]:
        return [
            note
            for note in step.notes
            if note.kind != "visited" and self._selection.has_function_of(note.unit)
            if self._is_verbose or not self._is_bookkeeping(step, note)
        ]

    def _is_bookkeeping(self, step: Step, note: Note) -> bool:
        node = self._record.nodes[step.node]
        if note.kind == "hit" and (node.is_container or node.is_implicit):
            return True
        return note.kind in _CACHE_WORDS and note.subject in _PROXIES

    def _grouped(self, step: Step) -> list[list[Note]]:
        groups: dict[object, list[Note]] = {}
        for note in self._notes(step):
            lost_at = note.kind == "computed" and self._lost_at.get((note.unit, note.subject))
            groups.setdefault((note.kind, note.text, note.causes, lost_at or None), []).append(note)
        return list(groups.values())

    def _group_lines(self, step: Step, notes: list[Note]) -> Iterator[str]:
        first = notes[0]
        loops = [self._label(note.unit) for note in notes]
        match first.kind:
            case "applied":
                yield from self._remark(first.text, step, notes)
            case "declined":
                yield from self._remark(f"declined, because {first.text}", step, notes)
            case "scheduled" if first.text == ScheduleReason.INITIAL:
                # The last to be pushed is the first to be visited.
                yield f"queued, inner loops first: {self._names(loops[::-1])}"
            case "scheduled":
                yield f"queued: {self._names(loops[::-1])} ({first.text})"
            case "deleted":
                yield f"deleted: {self._names(loops)}"
            case "quirk":
                yield f"quirk, as in LLVM: {first.text}"
            case _:
                yield self._cache_line(step, notes)
        for depth, cause in enumerate(first.causes, 1):
            yield f"{'  ' * depth}because {cause}"

    def _cache_line(self, step: Step, notes: list[Note]) -> str:
        first, names = notes[0], self._results(step, notes)
        if first.kind == "computed" and (at := self._lost_at.get((first.unit, first.subject))):
            return f"computed again: {names} (lost in step {at})"
        return f"{_CACHE_WORDS[first.kind]}: {names}"

    def _results(self, step: Step, notes: list[Note]) -> str:
        """As in "size of inner, outer; domtree, loops". The step's own unit goes unnamed."""
        analyses_of: dict[int, list[str]] = {}
        for note in notes:
            analyses_of.setdefault(note.unit, []).append(note.subject)
        units_with: dict[str, list[int]] = {}
        for unit, analyses in analyses_of.items():
            units_with.setdefault(self._names(analyses), []).append(unit)
        return "; ".join(
            analyses + f" of {self._names(map(self._label, units))}" * (units != [step.unit])
            for analyses, units in units_with.items()
        )

    def _remark(self, text: str, step: Step, notes: list[Note]) -> Iterator[str]:
        """What a pass said, and of what, unless that is the unit that it ran on."""
        unit = self._record.units[step.unit]
        obvious = ("", "[module]", unit.name, f"loop {unit.label}")
        subjects = [note.subject for note in notes if note.subject not in obvious]
        if len(subjects) <= 1:
            yield ": ".join([*subjects, text])
        elif self._is_verbose:
            yield from (f"{subject}: {text}" for subject in subjects)
        else:
            yield f"{_briefly(subjects, _SHORT_LINE - len(text))}: {text}"

    def _names(self, names: Iterable[str]) -> str:
        distinct = list(dict.fromkeys(names))
        return _first(distinct, len(distinct) if self._is_verbose else _MOST_NAMES)

    def _label(self, unit: int) -> str:
        return self._record.units[unit].label

    def _extent(self, step: Step) -> str:
        """Which functions a module pass changed."""
        if self._record.units[step.unit].level != "module":
            return ""
        return f" of {self._names(self._label(change.function) for change in step.changes)}"

    def _difference(self, step: Step, change: Change) -> Iterator[str]:
        record = self._record
        if record.units[step.unit].level == "module":
            yield f"| function {self._label(change.function)}"
        lines = difflib.unified_diff(record.lines(change.before), record.lines(change.after), n=1)
        # The first three lines are two file names and the position of the first hunk.
        for line in islice(lines, 3, None):
            yield "| ..." if line.startswith("@@") else f"| {line}"


def _briefly(subjects: list[str], room: int) -> str:
    """As many subjects as fit, and at least one. An instruction goes by the name of its result."""
    names = [subject.partition(" = ")[0] for subject in subjects]
    ends = accumulate(len(name) + len(", ") for name in names)
    return _first(names, max(1, sum(end <= room for end in ends)))


def _first(names: list[str], count: int) -> str:
    rest = len(names) - count
    return ", ".join(names[:count]) + f" and {rest} more" * (rest > 0)

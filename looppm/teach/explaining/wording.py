"""One step in words: a headline, and its notes in the order in which they happened.

Notes that say the same of different subjects share a line. The short view also leaves out the ends
of long lists, and the managers' own bookkeeping: the proxies, and the cache hits of the adaptors.
"""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from looppm.core.errors import first_few, plural
from looppm.core.events import ScheduleReason
from looppm.teach.explaining.selection import Selection
from looppm.teach.recording.record import Change, Note, Record, Step
from looppm.teach.recording.symbols import demangled

_LOSSES = ("dropped", "cleared")
_REMARKS = ("applied", "attributes", "declined")
_CACHE_PHRASES = {
    "computed": "computed {}",
    "hit": "found {} in the cache",
    "miss": "did not find {} in the cache",
    "dropped": "dropped {}",
    "cleared": "cleared {}",
}
_NOT_ADAPTORS = ("pipeline", "repeat", "fixpoint", "devirt", "llvm", "inliner-wrapper")
_MOST_REMARKS = 4
_MOST_NAMES = 6
_SHORT_LINE = 80


def is_proxy(analysis: str) -> bool:
    """Whether the analysis of that name only links two levels, and is not worth telling of."""
    return analysis.endswith("-proxy")


class Wording:
    """Puts the steps of one record into words. It must `remember` each, told or not, in order."""

    def __init__(self, record: Record, selection: Selection, verbose: bool) -> None:
        self._record = record
        self._selection = selection
        self._is_verbose = verbose
        self._lost_at: dict[tuple[int, str], int] = {}
        self._refusals: set[tuple[str, Note]] = set()

    def remember(self, number: int, step: Step) -> None:
        """Note what `step` lost, to say later why it is computed again, and what it declined."""
        self._lost_at |= {(n.unit, n.subject): number for n in step.notes if n.kind in _LOSSES}
        name = self._record.nodes[step.node].name
        self._refusals.update((name, note) for note in step.notes if note.kind == "declined")

    def has_news(self, step: Step) -> bool:
        """Whether there is more to say of `step` than that it ran."""
        is_close_look = self._is_verbose or self._selection.nodes is not None
        news = (n for n in self._notes(step) if is_close_look or not self._is_routine(step, n))
        return bool(step.changes or step.vetoes) or any(news)

    def _is_routine(self, step: Step, note: Note) -> bool:
        """Whether `note` is a look into the cache, or a refusal that was told before."""
        name = self._record.nodes[step.node].name
        return note.kind in ("hit", "miss") or (name, note) in self._refusals

    def headline(self, step: Step, is_fatal: bool) -> str:
        """Who ran, what became of the code, and what was claimed."""
        node = self._record.nodes[step.node]
        name = _container_name(node.name) if node.is_container else node.name
        if is_fatal:
            return f"{name}: the run ended here"
        if step.node == 0:
            return "the pipeline"
        if node.is_container and step.claim and node.level != self._record.units[step.unit].level:
            whole = f"the pipeline of {self._label(step.unit)}"
            return f"{whole} is done; as a whole, it {_claim_text(step.claim)}"
        if node.is_container and step.claim:
            return f"{name} is done; {_claim_text(step.claim)}"
        if node.is_container and step.changes:
            return f"{name}: an earlier pass has also changed the code{self._extent(step)}"
        if node.is_container:
            is_starting = any(note.text == ScheduleReason.INITIAL for note in step.notes)
            return f"{name} starts" if is_starting else name
        if step.vetoes:
            return f"{node.name}: skipped ({'; '.join(step.vetoes)})"
        outcome = "changed only attributes" if step.edits_attributes else "no change"
        if step.changes:
            outcome = f"changed the code{self._extent(step)}"
        is_obvious = not step.claim or (step.claim == "all" and outcome == "no change")
        claim = "" if is_obvious else f"; {_claim_text(step.claim)}"
        return f"{node.name}: {outcome}{claim}"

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
        return note.kind in _CACHE_PHRASES and is_proxy(note.subject)

    def _grouped(self, step: Step) -> list[list[Note]]:
        groups: dict[object, list[Note]] = {}
        for note in self._notes(step):
            lost_at = note.kind == "computed" and self._lost_at.get((note.unit, note.subject))
            groups.setdefault((note.kind, note.text, note.causes, lost_at or None), []).append(note)
        return list(groups.values())

    def _group_lines(self, step: Step, notes: list[Note]) -> Iterator[str]:
        first = notes[0]
        # The last loop to be pushed is the first to be visited.
        loops = self._names(self._label(note.unit) for note in reversed(notes))
        match first.kind:
            case "applied" | "attributes":
                yield from self._remark(first.text, step, notes)
            case "declined" if self._record.nodes[step.node].is_relayed:
                yield from self._remark(f"missed: {first.text}", step, notes)
            case "declined":
                yield from self._remark(f"declined, because {first.text}", step, notes)
            case "scheduled" if first.text == ScheduleReason.INITIAL:
                yield f"queued {loops}: inner loops first" if len(notes) > 1 else f"queued {loops}"
            case "scheduled":
                reason = re.sub("^it ", "each ", first.text) if len(notes) > 1 else first.text
                yield f"queued {loops}, because {reason}"
            case "deleted":
                yield f"removed {loops} from the loop forest"
            case "calls":
                yield demangled(first.text)
            case "quirk":
                yield f"a quirk of LLVM's rules: {demangled(first.text)}"
            case _:
                reasons = [f"because {demangled(cause)}" for cause in first.causes]
                yield ", ".join([self._cache_line(step, notes), *reasons[:1]])
                yield from (f"  {reason}" for reason in reasons[1:])

    def _cache_line(self, step: Step, notes: list[Note]) -> str:
        first, names = notes[0], self._results(step, notes)
        if first.kind == "computed" and (at := self._lost_at.get((first.unit, first.subject))):
            return f"computed {names} again (lost in step {at})"
        return _CACHE_PHRASES[first.kind].format(names)

    def _results(self, step: Step, notes: list[Note]) -> str:
        """As in "size of inner, outer; domtree, loops". The step's own unit goes unnamed."""
        analyses_of: dict[int, list[str]] = {}
        for note in notes:
            analyses_of.setdefault(note.unit, []).append(note.subject)
        units_with: dict[str, list[int]] = {}
        for unit, analyses in analyses_of.items():
            units_with.setdefault(self._names(analyses), []).append(unit)
        return "; ".join(
            names if units == [step.unit] else f"{names} of {self._names(map(self._label, units))}"
            for names, units in units_with.items()
        )

    def _remark(self, text: str, step: Step, notes: list[Note]) -> Iterator[str]:
        """What a pass said, and of what, unless that is the unit that it ran on."""
        unit = self._record.units[step.unit]
        obvious = ("", "[module]", unit.name, unit.label, f"loop {unit.label}")
        subjects = list(dict.fromkeys(n.subject for n in notes if n.subject not in obvious))
        subjects, text = [*map(demangled, subjects)], demangled(text)
        if len(subjects) <= 1:
            yield ": ".join([*subjects, text])
        elif self._is_verbose:
            yield from (f"{subject}: {text}" for subject in subjects)
        else:
            yield f"{_briefly(subjects, _SHORT_LINE - len(text))}: {text}"

    def _names(self, names: Iterable[str]) -> str:
        distinct = list(dict.fromkeys(names))
        return first_few(distinct, len(distinct) if self._is_verbose else _MOST_NAMES)

    def _label(self, unit: int) -> str:
        return self._record.units[unit].label

    def _extent(self, step: Step) -> str:
        """Which functions a module or call-graph pass changed."""
        if self._record.units[step.unit].function is not None:
            return ""
        return f" of {self._names(self._label(change.function) for change in step.changes)}"

    def _difference(self, step: Step, change: Change) -> Iterator[str]:
        record = self._record
        if record.units[step.unit].function is None:
            yield f"| function {self._label(change.function)}"
        lines = difflib.unified_diff(record.lines(change.before), record.lines(change.after), n=1)
        # The first three lines are two file names and the position of the first hunk.
        for line in islice(lines, 3, None):
            yield "| ..." if line.startswith("@@") else f"| {line}"


def _container_name(group: str) -> str:
    is_adaptor = group not in _NOT_ADAPTORS and not group.startswith("extra-")
    return f"the {group.removesuffix('-mssa')} adaptor" if is_adaptor else group


def _claim_text(claim: str) -> str:
    return "preserves nothing" if claim == "none" else f"preserves {claim}"


def _briefly(subjects: list[str], room: int) -> str:
    """As many subjects as fit, and at least one. An instruction goes by the name of its result."""
    names = [subject.partition(" = ")[0] for subject in subjects]
    ends = accumulate(len(name) + len(", ") for name in names)
    return first_few(names, max(1, sum(end <= room for end in ends)))

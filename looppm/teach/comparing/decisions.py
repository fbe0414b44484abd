"""The decisions of two runs, and the first point where they part.

Two orders differ in their very first step, which tells nobody anything. So steps are matched by
who decided about what: the nth run of a pass on a loop, with its nth run on that loop in the other
record. A pair parts if the passes did different things; a step without a partner, if it changed
the code. Declining for different reasons is no parting.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from looppm.teach.recording.record import Record
from looppm.teach.recording.relayed import UNSEEN_CHANGE
from looppm.teach.recording.symbols import demangled


class Remark(NamedTuple):
    """What a pass did to `subject`, or why it declined."""

    is_declined: bool
    subject: str
    message: str

    @property
    def topic(self) -> str:
        """The subject, as far as another run would know it: an instruction by its result."""
        return self.subject.partition(" = ")[0]

    def __str__(self) -> str:
        verdict = f"declined, because {self.message}" if self.is_declined else self.message
        return f"{self.subject}: {verdict}" if self.subject else verdict


@dataclass(frozen=True)
class Decision:
    """One run of one pass."""

    step: int
    """The number that `explain` gives it."""
    pass_: str
    function: str
    """Empty for a module pass."""
    loop: str
    """Empty unless it is a loop pass."""
    changed: bool
    remarks: tuple[Remark, ...]
    """Each has `subject`, `message` and `is_declined`."""
    is_implicit: bool
    """Whether the adaptor ran it by itself."""
    is_relayed: bool = False
    """Whether real LLVM ran it."""
    has_unseen_change: bool = False
    """Whether LLVM says that it changed only what no function shows, such as a declaration."""
    changed_code: bool = False
    """Whether the text of a function changed, and not just attributes."""

    @property
    def _place(self) -> str:
        """The unit, in words."""
        function = f"function {demangled(self.function)}" if self.function else "the module"
        return f"loop {self.loop} in {function}" if self.loop else function

    @property
    def applied(self) -> list[Remark]:
        """The remarks of what it did."""
        return [remark for remark in self.remarks if not remark.is_declined]


class Parting(NamedTuple):
    """What each run decided at one point. None if it never ran that pass there."""

    first: Decision | None
    second: Decision | None

    @property
    def _either(self) -> Decision:
        """One of the two, for what they have in common."""
        return next(filter(None, (self.first, self.second)))


def decisions_of(record: Record) -> list[Decision]:
    """The steps of `record` in which a pass ran."""
    decisions = []
    for number, step in enumerate(record.steps, 1):
        node, unit = record.nodes[step.node], record.units[step.unit]
        if node.is_container or step.vetoes:
            continue
        obvious = ("[module]", unit.name, f"loop {unit.label}")
        remarks = tuple(
            Remark(
                note.kind == "declined", "" if note.subject in obvious else note.subject, note.text
            )
            for note in step.notes
            if note.kind in ("applied", "declined")
        )
        function = "" if unit.function is None else record.units[unit.function].name
        loop = unit.label if unit.level == "loop" else ""
        # looppm's own records leave out a change that no function shows.
        changed_code = any(change.before != change.after for change in step.changes)
        changed = changed_code or step.edits_attributes
        is_unseen = any(remark.message == UNSEEN_CHANGE for remark in remarks)
        kind = node.is_implicit, node.is_relayed, is_unseen, changed_code
        remarks = tuple(remark for remark in remarks if remark.message != UNSEEN_CHANGE)
        decisions.append(Decision(number, node.name, function, loop, changed, remarks, *kind))
    return decisions


def divergences(
    first: list[Decision], second: list[Decision], pass_: str | None = None
) -> list[Parting]:
    """Every point where the runs part, or where `pass_` does, earliest first.

    New values have other names in each run, and each adaptor adds passes of its own. Such fine
    differences are listed only if there are no others.
    """
    first, second = ([e for e in run if pass_ in (None, e.pass_)] for run in (first, second))
    ours, theirs = ([each for each in run if not each.is_implicit] for run in (first, second))
    return list(_differing(ours, theirs, _kinds)) or list(_differing(first, second, _topics))


def _kinds(decision: Decision) -> Counter[object]:
    return Counter(remark.message for remark in decision.applied)


def _topics(decision: Decision) -> Counter[object]:
    return Counter((remark.topic, remark.message) for remark in decision.applied)


def _differing(
    first: list[Decision], second: list[Decision], key: Callable[[Decision], Counter[object]]
) -> Iterator[Parting]:
    def effect(decision: Decision | None) -> tuple[bool, Counter[object]]:
        return (decision.changed, key(decision)) if decision else (False, Counter())

    def differ(one: Decision | None, other: Decision | None) -> bool:
        if one and other and one.is_relayed != other.is_relayed:
            if one.has_unseen_change or other.has_unseen_change:
                return one.changed_code or other.changed_code
            # LLVM has other words for the same deed, and often none.
            return bool(one.changed or one.applied) != bool(other.changed or other.applied)
        return effect(one) != effect(other)

    ours, theirs = _by_occasion(first), _by_occasion(second)
    # A point is reached when both runs have reached it, so it comes after its causes in either.
    times: dict[object, list[int]] = {}
    for run in (ours, theirs):
        for position, occasion in enumerate(run):
            times.setdefault(occasion, []).append(position)
    for occasion in sorted(times, key=lambda each: (max(times[each]), min(times[each]))):
        if differ(ours.get(occasion), theirs.get(occasion)):
            yield Parting(ours.get(occasion), theirs.get(occasion))


def _by_occasion(decisions: list[Decision]) -> dict[object, Decision]:
    seen: Counter[object] = Counter()
    occasions: dict[object, Decision] = {}
    for each in decisions:
        who = (each.pass_, each.function, each.loop, each.is_implicit)
        seen[who] += 1
        occasions[who, seen[who]] = each
    return occasions


def head_start(
    run: list[Decision], decision: Decision, other_run: list[Decision], other: Decision
) -> list[Decision]:
    """The edits to its function that came before `decision`, and had not come before `other`."""
    ours, theirs = (
        _by_occasion([each for each in steps if each.step < end.step and each.changed])
        for steps, end in ((run, decision), (other_run, other))
    )
    return [
        each
        for occasion, each in ours.items()
        if occasion not in theirs and each.function in ("", decision.function)
    ]


def telling_remarks(decision: Decision, other: Decision | None) -> list[Remark]:
    """The remarks of `decision` that `other` lacks. Those on a subject of both come first."""
    theirs = other.remarks if other else ()
    spare = Counter((each.is_declined, each.topic, each.message) for each in theirs)
    own = []
    for remark in decision.remarks:
        spare[key := (remark.is_declined, remark.topic, remark.message)] -= 1
        if spare[key] < 0:
            own.append(remark)
    disputed = {(not each.is_declined, each.topic) for each in theirs}
    return sorted(own, key=lambda r: ((r.is_declined, r.topic) not in disputed, r.is_declined))

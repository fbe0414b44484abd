"""Picking the steps of one function, loop or pass out of a record."""

from collections.abc import Sequence

from looppm.core.errors import InputError, did_you_mean
from looppm.teach.recording.record import Record, Step
from looppm.teach.recording.symbols import spellings

_MOST_CHOICES = 12

_Choices = Sequence[tuple[str, int]]
"""Names, each with the position in the record of what it names."""


class Selection:
    """The steps that pass every filter. A filter that is None lets all through."""

    def __init__(
        self,
        record: Record,
        function: str | None = None,
        loop: str | None = None,
        pass_: str | None = None,
    ) -> None:
        self._record = record
        self.functions = None if function is None else self._find_functions(function)
        self.loops = None if loop is None else self._find_loops(loop)
        self.nodes = None if pass_ is None else self._find_nodes(pass_)

    def __contains__(self, step: Step) -> bool:
        touched = {step.unit, *(note.unit for note in step.notes)}
        touched |= {change.function for change in step.changes}
        touched |= {loop for loop in self.loops or () if self._remarks_on(step, loop)}
        return (self.nodes is None or step.node in self.nodes) and any(map(self._has, touched))

    def has_function_of(self, unit: int) -> bool:
        """Whether `unit` is in a function that is wanted. The module is in all of them."""
        function = self._record.units[unit].function
        return self.functions is None or function is None or function in self.functions

    def has_loop(self, loop: int) -> bool:
        """Whether `loop` is wanted."""
        return self.loops is None or loop in self.loops

    def _remarks_on(self, step: Step, loop: int) -> bool:
        """Whether a function pass, such as a vectorizer, speaks of `loop` or of its line."""
        unit = self._record.units[loop]
        return step.unit == unit.function and any(
            note.subject == f"loop {unit.label}" or (unit.line and note.source_line == unit.line)
            for note in step.notes
        )

    def _has(self, unit: int) -> bool:
        if self.loops is not None:
            return unit in self.loops
        place = self._record.units[unit]
        functions = (place.function, *place.members)
        return self.functions is None or not self.functions.isdisjoint(functions)

    def _find_functions(self, wanted: str) -> set[int]:
        """A function answers to its symbol, and to its demangled name, in full or in part."""
        functions = [(u, n) for n, u in enumerate(self._record.units) if u.level == "function"]
        if found := {n for unit, n in functions if unit.name == wanted.lstrip("@")}:
            return found
        aliases = [(name, n) for unit, n in functions for name in spellings(unit.name)]
        return _find("function", wanted, [(unit.label, n) for unit, n in functions], aliases)

    def _find_loops(self, wanted: str) -> set[int]:
        """A loop answers to its first name, its label, its line, and any header it has had."""
        units, snapshots = self._record.units, self._record.snapshots
        loops = [n for n, u in enumerate(units) if u.level == "loop" and self.has_function_of(n)]
        headers = [
            e for each in snapshots if self.has_function_of(each.function) for e in each.loops
        ]
        aliases = [(units[n].label, n) for n in loops] + [(e.header, e.unit) for e in headers]
        aliases += [(e.name, e.unit) for e in headers if e.name]
        aliases += [(str(units[n].line), n) for n in loops if units[n].line is not None]
        return _find("loop", wanted, [(units[n].name, n) for n in loops], aliases)

    def _find_nodes(self, wanted: str) -> set[int]:
        """A pass answers to its name, with or without its options."""
        nodes = list(enumerate(self._record.nodes))[1:]
        aliases = [(node.text, index) for index, node in nodes]
        return _find("pass", wanted, [(node.name, index) for index, node in nodes], aliases)


def _find(kind: str, wanted: str, names: _Choices, aliases: _Choices = ()) -> set[int]:
    for choices in (names, aliases):
        if found := {each for name, each in choices if name.lstrip("%@") == wanted.lstrip("%@")}:
            return found
    known = list(dict.fromkeys(name for name, _ in names))
    listing = ", ".join(known[:_MOST_CHOICES])
    if len(known) > _MOST_CHOICES:
        listing += ", ..."
    hint = did_you_mean(wanted, known) or f"; it has {listing or 'none'}"
    raise InputError(f"the run has no {kind} '{wanted}'{hint}")

"""Noticing when a pass edits the attributes of a function, its result or its parameters.

They are in no block, so no snapshot shows them, and a declaration has no snapshots at all.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from looppm import ir
from looppm.teach.recording.record import Note
from looppm.teach.recording.units import Units, printable


class AttributeWatch:
    """The attributes that each function had when it was last looked at."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._seen: dict[ir.Function, tuple[int, dict[str, ir.Attributes]]] = {}

    def look_at(self, functions: Iterable[Any]) -> list[Note]:
        """A note for each edit since then. A function that is new has had none."""
        watched = (each for each in functions if isinstance(each, ir.Function))
        return [note for function in watched for note in self._notes(function)]

    def _notes(self, function: ir.Function) -> Iterator[Note]:
        version, old = self._seen.get(function, (None, {}))
        if version == function.version:
            return
        new = _attributes_by_owner(function)
        self._seen[function] = function.version, new
        for owner, attributes in new.items():
            if text := _edits(old.get(owner, attributes), attributes):
                unit = self._units.of_function(function)
                yield Note("attributes", unit, printable(owner), printable(text))


def _attributes_by_owner(function: ir.Function) -> dict[str, ir.Attributes]:
    name = repr(function)
    found = {name: function.attributes, f"the result of {name}": function.result_attributes}
    for number, argument in enumerate(function.arguments, 1):
        label = repr(argument) if argument.name else f"parameter {number}"
        found[f"{label} of {name}"] = argument.attributes
    return found


def _edits(old: ir.Attributes, new: ir.Attributes) -> str:
    names = {
        "added": [name for name in new if name not in old],
        "changed": [name for name in new if name in old and old[name] != new[name]],
        "removed": [name for name in old if name not in new],
    }
    return "; ".join(f"{verb} {', '.join(each)}" for verb, each in names.items() if each)

"""What a run did, in a form that can be held against another run's, and that comparison.

Two runs have different objects, so a pointer is kept as its address. The address of an object that
the function made itself is a free choice, so of a pointer to one only the offset is kept.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from looppm import ir
from looppm.checks.refinement.inputs import PLAIN_POISON
from looppm.interpreter import Ending, Kind, Pointer, Unknown
from looppm.interpreter.encoding import PointerPart
from looppm.interpreter.values import map_scalars, to_python

OWN_STORAGE = ("stack", "heap")
INPUT_POISON = Unknown(Kind.POISON, "the input")


@dataclass(frozen=True)
class Shown:
    """A scalar that is compared by its `key`."""

    key: Any
    text: str = field(compare=False)

    def __repr__(self) -> str:
        return self.text


def comparable(value: Any, type: ir.Type) -> Any:
    """`value` without anything that is particular to one run."""

    def scalar(value: Any, type: ir.Type) -> Any:
        if isinstance(value, Pointer):
            is_own = value.target.storage in OWN_STORAGE
            return Shown(("own", value.offset) if is_own else value.address, repr(value))
        if isinstance(value, Unknown) or value is None:
            return value
        text = repr(to_python(value, type))
        return Shown(text, text.lower() if type == ir.BOOLEAN else text)

    return None if type == ir.VOID else map_scalars(scalar, value, type)


def comparable_cell(cell: Any) -> Any:
    """A cell of memory, likewise."""
    if type(cell) is PointerPart:
        is_own = cell.pointer.target.storage in OWN_STORAGE
        return Shown(cell.pointer.offset, "part of a pointer") if is_own else cell.bits
    return INPUT_POISON if cell == PLAIN_POISON else cell


class Contents(NamedTuple):
    """An object at one moment: the cells that the run knew, over those that the input gives."""

    cells: Mapping[int, Any]
    initial: Mapping[int, Any]
    blank: Any
    is_own: bool

    def at(self, offset: int) -> Any:
        """The cell at `offset`. It is None if no run has looked there."""
        if offset in self.cells:
            return self.cells[offset]
        return comparable_cell(self.initial.get(offset, self.blank))


class Event(NamedTuple):
    """A call or a volatile access that the outside world can notice, with what it can read."""

    name: str
    arguments: tuple[Any, ...]
    memory: Mapping[str, Contents]
    place: str
    fate: str | None
    """The answer that says whether it returns, if it need not."""

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.arguments))})"


@dataclass
class Outcome:
    """How a run ended, and all that could be seen of it."""

    ending: Ending
    value: Any
    reason: str
    place: str
    events: list[Event]
    memory: Mapping[str, Contents]
    silent_calls: Mapping[str, str]
    """The place of each call that is no event, but may be undefined on the wrong arguments."""
    last_writes: Mapping[str, Any]
    """The last arguments of each function that only writes."""
    steps: int

    @property
    def is_conclusive(self) -> bool:
        """Whether another version is bound to do the same."""
        return self.ending not in (Ending.UNDEFINED, Ending.OUT_OF_STEPS, Ending.UNSUPPORTED)

    def __str__(self) -> str:
        match self.ending:
            case Ending.RETURNED:
                return "returns" if self.value is None else f"returns {self.value!r}"
            case Ending.UNDEFINED:
                return f"has undefined behavior: {self.reason}"
            case Ending.OUT_OF_STEPS:
                return f"is still running after {self.steps:,} instructions"
        return f"{'unwinds' if self.ending is Ending.UNWOUND else 'stops'}: {self.reason}"


class Difference(NamedTuple):
    """What each version did, where the second did it, and the poison that is to blame, if any."""

    before: str
    after: str
    place: str = ""
    culprit: Any = None
    may_not_end: bool = False


def refines(old: Any, new: Any) -> bool:
    """Whether the value or cell `new` may take the place of `old`."""
    if isinstance(old, tuple):
        return isinstance(new, tuple) and len(old) == len(new) and all(map(refines, old, new))
    if not isinstance(old, Unknown):
        return bool(old == new)
    if old.kind is Kind.POISON or not isinstance(new, Unknown):
        return True
    return new.kind is old.kind


def difference(before: Outcome, after: Outcome) -> Difference | None:
    """The first way in which `after` does not refine the conclusive `before`."""
    for number, (old, new) in enumerate(zip(before.events, after.events, strict=False), 1):
        if old.name != new.name or not refines(old.arguments, new.arguments):
            first, second = (f"makes call {number}: {each}" for each in (old, new))
            return Difference(first, second, new.place, _unknown_in(new.arguments))
        if found := _memory_difference(old.memory, new.memory, f"makes call {number}, {new}, with"):
            return found._replace(place=new.place)
    count = len(before.events)
    if len(after.events) > count:
        extra = after.events[count]
        return Difference(str(before), f"first makes call {count + 1}: {extra}", extra.place)
    if not after.is_conclusive:
        is_endless = after.ending is Ending.OUT_OF_STEPS
        return Difference(str(before), str(after), after.place, after.value, is_endless)
    if len(after.events) < count:
        missing = f"makes call {len(after.events) + 1}: {before.events[len(after.events)]}"
        return Difference(missing, f"without that call, {after}", after.place)
    if before.ending is not after.ending or not refines(before.value, after.value):
        return Difference(str(before), str(after), after.place, _unknown_in(after.value))
    return None if before.ending is Ending.TRAPPED else _hidden_difference(before, after)


def _hidden_difference(before: Outcome, after: Outcome) -> Difference | None:
    for call, place in after.silent_calls.items():
        if call not in before.silent_calls:
            return Difference(f"never calls {call}", "calls it, which may be undefined", place)
    if before.ending is Ending.EXITED:
        return None
    for name in {**before.last_writes, **after.last_writes}:
        old, new = before.last_writes.get(name), after.last_writes.get(name)
        if not refines(old, new):
            return Difference(_last_call(name, old), _last_call(name, new))
    return _memory_difference(before.memory, after.memory, "ends with")


def _last_call(name: str, arguments: Any) -> str:
    return f"never calls {name}" if arguments is None else f"calls {name}{arguments or ''}"


def _memory_difference(
    before: Mapping[str, Contents], after: Mapping[str, Contents], moment: str
) -> Difference | None:
    for name in {**before, **after}:
        some = before.get(name) or after[name]
        if some.is_own and (name not in before or name not in after):
            continue
        old, new = (each.get(name, some._replace(cells={})) for each in (before, after))
        if old.cells == new.cells:
            continue
        for offset in sorted({*old.cells, *new.cells}):
            pair = old.at(offset), new.at(offset)
            if not refines(*pair):
                where = f"{moment} the byte at {name}{offset:+}"
                first, second = (f"{where} {_cell_text(each)}" for each in pair)
                return Difference(first, second, culprit=_unknown_in(pair[1]))
    return None


def _cell_text(cell: Any) -> str:
    return "as it was" if cell is None else f"= {cell!r}"


def _unknown_in(value: Any) -> Unknown | None:
    if isinstance(value, tuple):
        return next(filter(None, map(_unknown_in, value)), None)
    return value if isinstance(value, Unknown) else None

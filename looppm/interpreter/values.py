"""What a running program computes with, and the ways in which it can stop.

An integer is its bits, as a Python `int` that is not negative. A float is a `float`, an address is
a `Pointer`, and a vector or aggregate is a tuple. Any scalar may be an `Unknown` instead; a tuple
never is, so each lane is poison by itself.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from looppm import ir
from looppm.fold.integers import signed

Meaning = Callable[..., Any]
"""What an instruction does: a function of the machine and the operands, which gives the result."""

_MOST_MEMBERS = 1 << 16


class Kind(StrEnum):
    """Why a value is unknown. An `ARBITRARY` one is some proper value, as `freeze` gives."""

    POISON = "poison"
    UNDEF = "undef"
    ARBITRARY = "some value"


@dataclass(eq=False, slots=True)
class Unknown:
    """A scalar or a byte that has no one value."""

    kind: Kind
    """Whether it is poison or undef."""
    origin: str = ""
    """Where it was born, such as the text of an instruction."""

    def __repr__(self) -> str:
        return self.kind.value


POISON = Unknown(Kind.POISON, "the constant poison")
UNDEF = Unknown(Kind.UNDEF, "the constant undef")
UNINITIALIZED = Unknown(Kind.UNDEF, "memory that was never written")


@dataclass(frozen=True, slots=True)
class Token:
    """A value of which nothing is known but which others it equals."""

    identity: Hashable

    def __repr__(self) -> str:
        return f"<{self.identity}>"


@dataclass(eq=False, slots=True, repr=False)
class MemoryObject:
    """One allocation. A pointer that is derived from it can reach no other."""

    name: str
    """What messages call it."""
    base: int
    """The address of offset 0."""
    low: int
    """The first valid offset."""
    high: int
    """The offset after the last valid one."""
    storage: str
    """Either "stack", "heap", "global", or "outside" for what the caller owns."""
    blank: Any = UNINITIALIZED
    """What a byte holds that is not in `cells`; None if the machine must be asked."""
    cells: dict[int, Any] = field(default_factory=dict)
    """Its bytes by offset."""
    is_live: bool = True
    """Whether it has not been freed."""
    is_writable: bool = True
    """Whether a store to it is allowed."""
    was_read: bool = False
    """Whether the program has read it."""
    was_written: bool = False
    """Whether the program has written it."""
    lowest: int = 0
    """The first offset that the program has needed."""
    highest: int = 0
    """The offset after the last one that it has needed."""

    def __repr__(self) -> str:
        return self.name


class Pointer(NamedTuple):
    """An address, with its provenance."""

    target: MemoryObject
    """The object that it may access."""
    offset: int
    """How far into that it points."""

    @property
    def address(self) -> int:
        """The address as a number."""
        return self.target.base + self.offset

    def __repr__(self) -> str:
        if self.target is NOWHERE:
            return f"address {self.offset}" if self.offset else "null"
        return f"&{self.target}{self.offset:+}" if self.offset else f"&{self.target}"


NOWHERE = MemoryObject("no object", 0, 0, 0, "global", is_writable=False)
NULL = Pointer(NOWHERE, 0)


class Ending(StrEnum):
    """How a run ended. It is `UNSUPPORTED` if it met something that has no meaning here."""

    RETURNED = "returned"
    EXITED = "exited"
    TRAPPED = "trapped"
    UNWOUND = "unwound"
    UNDEFINED = "undefined"
    OUT_OF_STEPS = "out-of-steps"
    UNSUPPORTED = "unsupported"


class Stop(Exception):  # noqa: N818
    """Raise this in the meaning of an operation to end the run with an `Ending`, for a reason."""

    def __init__(self, ending: Ending, reason: str = "", value: Any = None) -> None:
        super().__init__(reason)
        self.ending = ending
        """How the run ends."""
        self.reason = reason
        """Why, in words."""
        self.value = value
        """The exit status, or the `Unknown` that is to blame."""
        self.place = ""
        """The instruction at which it happened."""


def undefined(reason: str, culprit: Any = None) -> Stop:
    """What to raise on undefined behavior."""
    return Stop(Ending.UNDEFINED, reason, culprit)


def unsupported(what: object) -> Stop:
    """What to raise for something that the interpreter cannot do."""
    return Stop(Ending.UNSUPPORTED, f"no model of {what}")


def known(value: Any, use: str) -> Any:
    """`value`, for a `use` such as "a branch on" that is undefined on poison and undef."""
    if type(value) is not Unknown:
        return value
    raise undefined(f"{use} {value}", value)


def member_types(type: ir.Type) -> tuple[ir.Type, ...] | None:
    """The types of the members of a vector or aggregate, or None for a scalar."""
    match type:
        case ir.VectorType(is_scalable=True):
            raise unsupported("scalable vectors")
        case ir.VectorType(element, count) | ir.ArrayType(element, count):
            if count > _MOST_MEMBERS:
                raise unsupported(f"values with over {_MOST_MEMBERS} members")
            return (element,) * count
        case ir.StructType(fields) | ir.NamedStructType(body=ir.StructType(fields)):
            return fields
    return None


def build(type: ir.Type, scalar: Callable[[ir.Type], Any]) -> Any:
    """A value of `type`, with `scalar(its type)` in each place."""
    members = member_types(type)
    return scalar(type) if members is None else tuple(build(each, scalar) for each in members)


def map_scalars(change: Callable[[Any, ir.Type], Any], value: Any, type: ir.Type) -> Any:
    """`value`, with `change(scalar, its type)` in each place."""
    members = member_types(type)
    if members is None:
        return change(value, type)
    return tuple(map_scalars(change, *pair) for pair in zip(value, members, strict=True))


def to_python(value: Any, type: ir.Type) -> Any:
    """`value` as people write it: an integer is signed, and a condition is a `bool`."""

    def scalar(value: Any, type: ir.Type) -> Any:
        if not isinstance(type, ir.IntegerType) or not isinstance(value, int):
            return value
        return bool(value) if type.width == 1 else signed(value, type.width)

    return map_scalars(scalar, value, type)

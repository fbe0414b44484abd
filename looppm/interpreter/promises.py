"""What attributes and metadata promise about a value, and what follows if that is false.

A value outside its range, or a pointer that is null or misaligned against its promise, becomes
poison. That is undefined behavior if the value is also `noundef` or `dereferenceable`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from looppm import ir
from looppm.interpreter.values import Kind, Pointer, Unknown, map_scalars, undefined

if TYPE_CHECKING:
    from looppm.interpreter.machine import Machine

_RANGE = re.compile(r"i(\d+) (-?\d+), *(-?\d+)")


@dataclass(frozen=True, slots=True)
class Promise:
    """The promises about one value. Each range is half open, and may wrap around."""

    is_noundef: bool = False
    is_nonnull: bool = False
    alignment: int = 1
    dereferenceable: int = 0
    ranges: tuple[tuple[int, int], ...] = ()
    excluded_floats: frozenset[str] = frozenset()

    def allows(self, scalar: Any) -> bool:
        """Whether a known scalar keeps the promises that would make it poison."""
        if isinstance(scalar, Pointer):
            address = scalar.address
            return address % self.alignment == 0 and not (self.is_nonnull and address == 0)
        if isinstance(scalar, float):
            return self.excluded_floats.isdisjoint(_classes(scalar))
        return not self.ranges or any(
            low <= scalar < high if low <= high else not high <= scalar < low
            for low, high in self.ranges
        )

    def apply(self, machine: Machine, value: Any, value_type: ir.Type, place: str) -> Any:
        """What `value` becomes under these promises."""

        def checked(scalar: Any, _: ir.Type) -> Any:
            if type(scalar) is not Unknown:
                scalar = scalar if self.allows(scalar) else Unknown(Kind.POISON, place)
            elif scalar.kind is not Kind.POISON and self not in (NO_PROMISE, _ONLY_NOUNDEF):
                scalar = machine.spread([scalar], may_be_poison=True) or scalar
            if type(scalar) is Unknown:
                if self.is_noundef and scalar.kind is not Kind.ARBITRARY:
                    raise undefined(f"{scalar} where it is promised not to be", scalar)
            elif self.dereferenceable and isinstance(scalar, Pointer) and scalar.address:
                machine.reach(scalar, self.dereferenceable)
            return scalar

        if self is NO_PROMISE or (type(value) is int and not self.ranges):
            return value
        return map_scalars(checked, value, value_type)


NO_PROMISE = Promise()
_ONLY_NOUNDEF = Promise(is_noundef=True)


def _classes(number: float) -> tuple[str, ...]:
    """The words of `nofpclass` that exclude `number`. Subnormals count as normal."""
    if math.isnan(number):
        return ("all", "nan", "qnan")
    name = "inf" if math.isinf(number) else "norm" if number else "zero"
    return ("all", name, ("n" if math.copysign(1, number) < 0 else "p") + name)


def promised_by(attributes: Mapping[str, Any]) -> Promise:
    """The promises among the attributes of a parameter, an argument or a result."""
    if not attributes:
        return NO_PROMISE
    ranges = attributes.get("range", ())
    if isinstance(ranges, ir.Verbatim):
        found = _RANGE.findall(ranges.text)
        ranges = [(int(a) % (1 << int(width)), int(b) % (1 << int(width))) for width, a, b in found]
    size, classes = attributes.get("dereferenceable", 0), attributes.get("nofpclass")
    promise = Promise(
        is_noundef="noundef" in attributes or size > 0,
        is_nonnull="nonnull" in attributes or size > 0,
        alignment=attributes.get("align") or 1,
        dereferenceable=max(size, attributes.get("dereferenceable_or_null", 0)),
        ranges=tuple(ranges),
        excluded_floats=frozenset(classes.text.split() if isinstance(classes, ir.Verbatim) else ()),
    )
    return NO_PROMISE if promise == NO_PROMISE else promise


def as_attributes(attachments: Mapping[str, ir.MetadataNode]) -> dict[str, Any]:
    """The promises in the metadata of a load or a call, as `promised_by` takes them."""
    attributes: dict[str, Any] = {k: True for k in ("noundef", "nonnull") if k in attachments}
    for kind in attachments.keys() & {
        "range",
        "align",
        "dereferenceable",
        "dereferenceable_or_null",
    }:
        numbers = [e.value for e in attachments[kind].operands if isinstance(e, ir.IntegerConstant)]
        if numbers:
            pairs = list(zip(numbers[::2], numbers[1::2], strict=False))
            attributes[kind] = pairs if kind == "range" else numbers[0]
    return attributes


@dataclass(frozen=True, slots=True)
class AliasClaim:
    """What `!tbaa` and alias scopes say about the accesses that one access never meets."""

    tag: Any
    types: tuple[Any, ...]
    """The type that is accessed, and then its ancestors."""
    is_member: bool
    scopes: frozenset[Any]
    avoided: frozenset[Any]

    def may_exclude(self, other: AliasClaim) -> bool:
        """Whether a pass might conclude that the two accesses do not overlap."""
        if self.scopes & other.avoided or other.scopes & self.avoided:
            return True
        if not self.types or not other.types or self.tag == other.tag:
            return False
        return not (self._covers(other) or other._covers(self))

    def _covers(self, other: AliasClaim) -> bool:
        return not self.is_member and self.types[0] in other.types


def alias_claim(attachments: Mapping[str, ir.MetadataNode]) -> AliasClaim | None:
    """The claim of an access with these `attachments`, if it makes one."""
    tag, scopes, avoided = map(attachments.get, ("tbaa", "alias.scope", "noalias"))
    if not (tag or scopes or avoided):
        return None
    types: list[Any] = []
    has_path = tag is not None and isinstance(next(iter(tag.operands), None), ir.MetadataNode)
    node: Any = tag.operands[1] if tag and has_path and tag.operands[1:] else tag
    while isinstance(node, ir.MetadataNode) and node not in types:
        types.append(node)
        node = next((each for each in node.operands if isinstance(each, ir.MetadataNode)), None)
    is_member = tag is not None and has_path and tag.operands[0] not in types[:1]
    lists = (frozenset(each.operands if each else ()) for each in (scopes, avoided))
    return AliasClaim(tag, tuple(types), is_member, *lists)

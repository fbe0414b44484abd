"""Taking constant vectors and aggregates apart, and putting them together."""

from collections.abc import Callable, Sequence
from typing import Any

from looppm.ir import (
    AggregateConstant,
    Constant,
    ConstantExpression,
    FloatConstant,
    IntegerConstant,
    NullConstant,
    OpaqueType,
    Poison,
    Type,
    Undef,
    Value,
    VectorType,
)
from looppm.ir.constants import zero_of
from looppm.ir.types import member_count, member_type

_MOST_MEMBERS = 1024


def member_of(value: Value, index: int) -> Constant | None:
    """One lane, element or field of a constant."""
    if isinstance(value, AggregateConstant):
        return value.members[index] if index < len(value.members) else None
    type = member_type(value.type, index)
    if type is None or not isinstance(value, NullConstant | Undef | Poison):
        return None
    if not isinstance(value, NullConstant):
        return value.__class__(type)
    # A type may have no zero of its own, though a structure that holds it has.
    return None if isinstance(type, OpaqueType) else zero_of(type)


def members_of(value: Value) -> Sequence[Constant] | None:
    """All the members of a constant, unless they are unknown or too many to spell out."""
    if isinstance(value, AggregateConstant):
        return value.members
    count = member_count(value.type)
    if count is None or count > _MOST_MEMBERS:
        return None
    members = [member for index in range(count) if (member := member_of(value, index))]
    return members if len(members) == count else None


def numbers_of(value: Value) -> list[Any]:
    """The lanes of a constant if each is an integer or a float; otherwise nothing."""
    lanes = members_of(value) or () if isinstance(value.type, VectorType) else [value]
    numbers = [lane for lane in lanes if isinstance(lane, IntegerConstant | FloatConstant)]
    return numbers if len(numbers) == len(lanes) else []


def in_every_lane(test: Callable[..., object], *constants: Value) -> bool:
    """Whether `constants` are numbers, and `test` holds of them lane by lane."""
    columns = [numbers_of(constant) for constant in constants]
    if not columns[0] or any(len(column) != len(columns[0]) for column in columns):
        return False
    return all(map(test, *columns))


def assemble(type: Type, members: Sequence[Constant]) -> Constant:
    """The constant with these members, in its shortest form."""
    if all(isinstance(member, Poison) for member in members):
        return Poison(type)
    if all(member == zero_of(member.type) for member in members):
        return zero_of(type)
    return AggregateConstant(type, tuple(members))


def splat(type: Type, lane: Constant) -> Constant | None:
    """The constant of `type` that is `lane` throughout. A scalar is its own only lane."""
    if not isinstance(type, VectorType):
        return lane
    if lane == zero_of(lane.type):
        return zero_of(type)
    count = member_count(type)
    return assemble(type, [lane] * count) if count and count <= _MOST_MEMBERS else None


def common_lane(value: Value) -> Value:
    """What every lane of a constant vector is, if they agree. Otherwise `value` itself."""
    if isinstance(value.type, VectorType):
        match value:
            case NullConstant():
                return zero_of(value.type.element)
            case AggregateConstant(members=lanes) if lanes.count(lanes[0]) == len(lanes):
                return lanes[0]
            case ConstantExpression(opcode="splat", operands=[lane]):
                return lane
    return value

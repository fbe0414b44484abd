"""Slices: the ranges of bytes that the uses of a stack slot touch.

Invariant: unless there is an obstacle or a choice, the slices are all that can read or write the
slot. Its address goes nowhere else, so no one can tell whether its bytes stay next to each other.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from looppm.fold import member_count, member_type
from looppm.ir import (
    ArrayType,
    DataLayout,
    Instruction,
    IntegerConstant,
    NamedStructType,
    PointerType,
    StructType,
    Type,
    accessed_type,
    opcodes,
)

MOST_MEMBERS = 128
"""An aggregate with more is not loaded or stored member by member."""


class Slice(NamedTuple):
    """The bytes from `start` up to `end`, which `access` reads or writes."""

    access: Instruction
    start: int
    end: int
    is_write: bool
    type: Type | None = None
    """What is loaded or stored there. A memset or copy has none."""
    path: tuple[int, ...] = ()
    """Which member this is, if a whole aggregate is loaded or stored."""


@dataclass
class Uses:
    """All that is done with the address of a slot."""

    slices: list[Slice] = field(default_factory=list)
    users: dict[Instruction, None] = field(default_factory=dict)
    """The accesses, the lifetime markers, and the addresses that they use."""
    choices: list[Instruction] = field(default_factory=list)
    """The selects and phis that may yield an address in the slot."""
    obstacle: str | None = None


def is_slot(instruction: Instruction) -> bool:
    """Whether `instruction` makes a stack slot, with or without a first value."""
    pointers = instruction.block.function.dialect.pointers
    return instruction.opcode == "alloca" or pointers.initial_value(instruction) is not None


def is_aggregate(type: Type) -> bool:
    """Whether `type` is an array or a structure."""
    return isinstance(type, ArrayType | StructType | NamedStructType)


def uses_of(slot: Instruction, size: int) -> Uses:
    """Follow the address of `slot`, which has `size` bytes, until the first obstacle."""
    layout, uses = slot.block.function.dialect.layout, Uses()
    addresses = [(slot, 0)]
    for address, offset in addresses:
        for user in address.users:
            uses.users[user] = None
            if user.opcode in ("select", "phi"):
                uses.choices.append(user)
            elif (step := distance_added(user, layout)) is not None:
                addresses.append((user, offset + step))
            elif obstacle := _obstacle_to_slicing(user, address, layout):
                return Uses(obstacle=obstacle)
            else:
                uses.slices += _slices(user, address, offset, layout)
    if any(each.start < 0 or each.end > size for each in uses.slices):
        return Uses(obstacle="it is accessed out of bounds")
    return uses


def distance_added(user: Instruction, layout: DataLayout) -> int | None:
    """How far the address that `user` yields is from its operand, if that is a constant."""
    if not isinstance(user.type, PointerType):
        return None
    return 0 if user.opcode == "bitcast" else layout.constant_offset(user)


def obstacle_to_replacing(access: Instruction, address: Instruction) -> str | None:
    """Say why a load, store, memset or copy at `address` must stay as it is, or return None."""
    if access.opcode == "store" and access.operands[0] is address:
        return "its address is stored in memory"
    if access.effects.is_ordered or access.effects.may_throw:
        return f"a {access.opcode} of it is volatile or atomic, or may trap"
    return None


def _obstacle_to_slicing(user: Instruction, address: Instruction, layout: DataLayout) -> str | None:
    if user.opcode in opcodes.LIFETIME_MARKERS:
        return None
    if user.opcode == "getelementptr":
        return "it is accessed at an offset that is not a known constant"
    if user.opcode in opcodes.MEMORY_TRANSFERS:
        if not isinstance(user.operands[2], IntegerConstant):
            return f"the length of a {user.opcode} of it is not a constant"
    elif user.opcode not in ("load", "store"):
        return f"its address is an operand of {user.opcode}"
    elif _scalars_in(accessed_type(user), layout) is None:
        return f"it is accessed as {accessed_type(user)}, which is too large or of unknown layout"
    return obstacle_to_replacing(user, address)


def _slices(
    user: Instruction, address: Instruction, offset: int, layout: DataLayout
) -> Iterator[Slice]:
    if user.opcode in ("load", "store"):
        for type, start, size, path in _scalars_in(accessed_type(user), layout) or ():
            is_write = user.opcode == "store"
            yield Slice(user, offset + start, offset + start + size, is_write, type, path)
        return
    match user.operands:
        case [destination, source, IntegerConstant(value=length)] if length:
            if source is address:
                yield Slice(user, offset, offset + length, is_write=False)
            if destination is address:
                yield Slice(user, offset, offset + length, is_write=True)


def _scalars_in(
    whole: Type, layout: DataLayout
) -> list[tuple[Type, int, int, tuple[int, ...]]] | None:
    """The type, offset, size and path of each member of `whole` that is no aggregate itself."""
    scalars = []
    parts: list[tuple[Type, int, tuple[int, ...]]] = [(whole, 0, ())]
    for type, start, path in parts:
        if (size := layout.stored_size(type)) is None:
            return None
        if not is_aggregate(type):
            scalars.append((type, start, size, path))
            continue
        count = member_count(type) or 0
        if len(parts) + count > MOST_MEMBERS:
            return None
        for index in range(count):
            member, offset = member_type(type, index), layout.member_offset(type, index)
            if member is None or offset is None:
                return None
            parts.append((member, start + offset, (*path, index)))
    return scalars

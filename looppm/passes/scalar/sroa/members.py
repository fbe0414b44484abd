"""Splitting a slot by its type, where the IR has no offsets or the layout is uncertain.

    %light = alloca {vec3, float}               %light.0 = alloca vec3
    %power = OpAccessChain %light, 1      ->    %light.1 = alloca float
    store %x, %power                            store %x, %light.1

One level is split at a time, and a member that is an aggregate gets its turn next. So a member with
a varying index stays in memory by itself. A vector is not split, since it fits in a register: an
access to a lane becomes an access to the whole, with an extract or insert.

Invariant: an address in one member never leads to another, because each step selects by type.
"""

from collections.abc import Sequence

from looppm.fold import member_count, member_type
from looppm.ir import (
    Builder,
    Instruction,
    IntegerConstant,
    Poison,
    Type,
    Value,
    VectorType,
    accessed_type,
    opcodes,
)
from looppm.passes.scalar.sroa.edits import Edits
from looppm.passes.scalar.sroa.pieces import MOST_GROWTH
from looppm.passes.scalar.sroa.slices import MOST_MEMBERS, is_aggregate, obstacle_to_replacing


def obstacle_to_splitting(slot: Instruction) -> str | None:
    """Say what keeps `slot` in one piece, or return None."""
    type, dialect = slot.element_type, slot.block.function.dialect
    assert type is not None
    if slot.opcode == "alloca" and slot.operands:
        return "its size is not known"
    if obstacle := _obstacle_to_following(slot, type):
        return obstacle
    if not dialect.can_be_in_phi(type):
        return f"no phi can yield {type}"
    if not is_aggregate(type):
        return None
    count = member_count(type) or 0
    paths = [_path(user) for user in slot.users]
    if not count or any(path and not _is_below(path[0], count) for path in paths):
        return "it is accessed at an index that is not a constant within its bounds"
    wholes = paths.count(None) + len(slot.operands)
    if wholes and (count > MOST_MEMBERS or wholes * count > MOST_GROWTH * (len(paths) + wholes)):
        return "it is copied as a whole too often for the number of its parts"
    return None


def _path(user: Instruction) -> Sequence[Value] | None:
    """The indices by which `user` selects a member of what its operand points to, if it does."""
    match user.opcode, user.operands:
        case "getelementptr", [_, IntegerConstant(value=0), first, *rest]:
            return first, *rest
        case opcode, [_, first, *rest] if opcode in user.block.function.dialect.pointers.selections:
            return first, *rest
    return None


def _is_below(index: Value, count: int | None) -> bool:
    return isinstance(index, IntegerConstant) and 0 <= index.signed < (count or 0)


def _obstacle_to_following(slot: Instruction, whole: Type) -> str | None:
    """Say which use of the address of `slot` does not go by its type, or return None."""
    addresses = [(slot, whole)]
    for address, type in addresses:
        for user in address.users:
            if user.opcode in ("load", "store"):
                if obstacle := obstacle_to_replacing(user, address):
                    return obstacle
                if accessed_type(user) != type:
                    return f"it holds {type}, but is accessed as {accessed_type(user)}"
            elif (member := _selected_type(user, type)) is not None:
                addresses.append((user, member))
            elif user.opcode not in opcodes.LIFETIME_MARKERS or address is not slot:
                return f"its layout is not known, and its address is an operand of {user.opcode}"
    return None


def _selected_type(user: Instruction, whole: Type) -> Type | None:
    # Unlike a selection, address arithmetic may leave one member for the next.
    is_arithmetic = user.opcode == "getelementptr"
    if (path := _path(user)) is None or (is_arithmetic and user.element_type != whole):
        return None
    type: Type | None = whole
    for index in path:
        if type is None or isinstance(index.type, VectorType):
            return None
        if is_arithmetic and not (is_aggregate(type) and _is_below(index, member_count(type))):
            return None
        type = member_type(type, index.value if isinstance(index, IntegerConstant) else -1)
    return type


def split(slot: Instruction, edits: Edits) -> list[Instruction]:
    """Replace `slot`, and return the new slots that may be split further."""
    type = slot.element_type
    assert type is not None
    if (value := slot.block.function.dialect.pointers.initial_value(slot)) is not None:
        plain = Builder(slot).alloca(type, slot.name)
        Builder(slot).store(value, plain)
        slot.replace_with(plain)
        slot = plain
    if is_aggregate(type):
        return _split_aggregate(slot, type, edits)
    for user in list(slot.users):
        if path := _path(user):
            _access_whole_vector(slot, type, user, path[0], edits)
    return []


def _access_whole_vector(
    slot: Instruction, type: Type, address: Instruction, lane: Value, edits: Edits
) -> None:
    for access in list(address.users):
        builder = edits.before(access)
        vector = builder.load(type, slot)
        if access.opcode == "load":
            access.replace_all_uses_with(builder.extractelement(vector, lane))
        else:
            builder.store(builder.insertelement(vector, access.operands[0], lane), slot)
        access.erase()
    address.erase()


def _split_aggregate(slot: Instruction, type: Type, edits: Edits) -> list[Instruction]:
    slots: dict[int, Instruction] = {}

    def type_of(index: int) -> Type:
        member = member_type(type, index)
        assert member is not None
        return member

    def slot_of(index: int) -> Instruction:
        if index not in slots:
            slots[index] = edits.add_slot(slot, type_of(index), index)
        return slots[index]

    indices = range(member_count(type) or 0)
    for user in list(slot.users):
        builder = edits.before(user)
        if path := _path(user):
            assert isinstance(path[0], IntegerConstant)
            _select_from(user, slot_of(path[0].value), type_of(path[0].value), path[1:])
            continue
        if user.opcode == "load":
            whole: Value = Poison(type)
            for index in indices:
                member = builder.load(type_of(index), slot_of(index))
                whole = builder.insertvalue(whole, member, [index])
            user.replace_all_uses_with(whole)
        elif user.opcode == "store":
            for index in indices:
                builder.store(builder.extractvalue(user.operands[0], [index]), slot_of(index))
        user.erase()
    edits.erase_slot(slot)
    return list(slots.values())


def _select_from(
    address: Instruction, slot: Instruction, type: Type, path: Sequence[Value]
) -> None:
    """Make `address` follow the rest of its `path` from the `slot` of a member."""
    if not path:
        address.replace_with(slot)
    elif address.opcode == "getelementptr":
        address.element_type = type
        address.set_operands([slot, address.operands[1], *path])
    else:
        address.set_operands([slot, *path])

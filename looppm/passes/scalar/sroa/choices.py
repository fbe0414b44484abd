"""Accesses through a select or phi of addresses, as `std::min` and `std::max` leave them.

    %address = select %less, %a, %b           %first = load %a
    %value = load %address              ->    %second = load %b
                                              %value = select %less, %first, %second

Afterward each load has one slot for its address. For a phi, the loads go to the predecessors. If
one of the addresses may not be readable, or the access is a store, a select becomes a branch.
"""

from collections.abc import Iterator

from looppm.analyses import is_dereferenceable
from looppm.fold import simplify
from looppm.ir import VOID, Builder, Constant, Instruction, Value, edges, is_well_defined
from looppm.passes.scalar.sroa.edits import Edits
from looppm.passes.scalar.sroa.slices import distance_added, obstacle_to_replacing

_MOST_ADDRESSES = 16
_LONGEST_SCAN = 32


def resolve(choices: list[Instruction], edits: Edits) -> None:
    """Move the accesses through `choices` to the addresses that are chosen from, if possible."""
    for choice in choices:
        if choice.parent is not None and (value := simplify(choice)):
            choice.replace_with(value)
    remaining = [choice for choice in choices if choice.parent is not None]
    if all(map(_is_only_accessed, remaining)):
        for choice in remaining:
            _dissolve(choice, edits)


def _is_only_accessed(choice: Instruction) -> bool:
    """Whether the address that `choice` yields leads to loads and stores in a few steps."""
    layout, addresses = choice.block.function.dialect.layout, [choice]
    for address in addresses:
        # Code goes before the terminators that lead to a phi, so those must be plain branches.
        if any(source.terminator.opcode not in ("br", "switch") for source in address.blocks):
            return False
        for user in address.users:
            if user.opcode in ("select", "phi") or distance_added(user, layout) is not None:
                addresses.append(user)
            elif user.opcode not in ("load", "store") or obstacle_to_replacing(user, address):
                return False
        # This also ends a cycle, as of a pointer that walks through an array.
        if len(addresses) > _MOST_ADDRESSES:
            return False
    return True


def _dissolve(choice: Instruction, edits: Edits) -> None:
    """The recursion is shallow, since `_is_only_accessed` has counted the addresses."""
    for later in [user for user in choice.users if user.opcode in ("select", "phi")]:
        _dissolve(later, edits)
    for user in list(choice.users):
        if user.parent is None or user.opcode in ("select", "phi"):
            continue
        if user.opcode not in ("load", "store"):
            _dissolve(_distribute(user, choice), edits)
        elif user.opcode == "load" and _can_load_each(user, choice):
            _distribute(user, choice)
        elif choice.opcode == "select" and edits.may_branch:
            _branch(user, choice)
            edits.has_branched = True
    if choice.parent is not None and not choice.users:
        choice.erase()


def _distribute(user: Instruction, choice: Instruction) -> Instruction:
    """Do the work of `user` on each address, and return the choice between the results."""
    if choice.is_phi:
        entries = [
            (_copy_before(source.terminator, user, choice, address), source)
            for address, source in choice.incoming
        ]
        result = Builder(choice).phi(user.type, entries, user.name)
    else:
        condition, *addresses = choice.operands
        if_true, if_false = (_copy_before(user, user, choice, each) for each in addresses)
        result = Builder(user).select(condition, if_true, if_false, user.name)
    user.replace_with(result)
    return result


def _copy_before(
    position: Instruction, user: Instruction, choice: Instruction, address: Value
) -> Instruction:
    copy = Builder(position).insert(user.copy())
    copy.replace_operand(choice, address)
    copy.drop_promises()
    return copy


def _branch(access: Instruction, select: Instruction) -> None:
    """Run `access` in one of two new blocks, each of which has one of the addresses."""
    condition, *addresses = select.operands
    head = access.block
    tail = edges.split_block(access, "chosen")
    if head is head.function.entry:  # Only there can a slot be promoted.
        for slot in tail:
            if slot.opcode == "alloca" and all(isinstance(n, Constant) for n in slot.operands):
                slot.move_before(head.terminator, is_speculated=False)
    arms = [head.function.add_block(name, before=tail) for name in ("chosen.true", "chosen.false")]
    entries = [
        (_copy_before(Builder(arm).jump(tail), access, select, address), arm)
        for arm, address in zip(arms, addresses, strict=True)
    ]
    # A select may choose by undef, but a branch may not.
    if not is_well_defined(condition):
        condition = Builder(head).freeze(condition)
    edges.replace_terminator(head, Instruction("br", VOID, [condition], arms))
    if access.opcode == "load":
        access.replace_all_uses_with(Builder(tail).phi(access.type, entries, access.name))
    access.erase()


def _can_load_each(load: Instruction, choice: Instruction) -> bool:
    if not choice.is_phi:
        return all(_is_readable(load, address, load) for address in choice.operands[1:])
    # The load moves up to the end of each predecessor, so nothing on the way may matter.
    if not any(earlier is choice for earlier in _quiet_code_before(load)):
        return False
    return all(
        len(source.successors) == 1 or _is_readable(load, address, source.terminator)
        for address, source in choice.incoming
    )


def _is_readable(load: Instruction, address: Value, position: Instruction) -> bool:
    """Whether `load` could read from `address` just before `position`, needed or not."""
    return is_dereferenceable(load, address) or any(
        earlier.opcode == "load"
        and earlier.operands[0] == address
        and (earlier.type, earlier.alignment) == (load.type, load.alignment)
        for earlier in _quiet_code_before(position)
    )


def _quiet_code_before(position: Instruction) -> Iterator[Instruction]:
    """The last few instructions before `position`, back to one that has an effect."""
    earlier = position.previous
    for _ in range(_LONGEST_SCAN):
        if earlier is None or earlier.effects.is_observable:
            return
        yield earlier
        earlier = earlier.previous

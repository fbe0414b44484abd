"""Turning stack slots into variables, so that a front end may keep its locals in memory.

A slot whose address is only loaded from and stored to, always as one type, cannot be reached in
any other way. A store to it is then an assignment, and a load a read. Other slots stay as they are.

Each run of a `slot` operation makes new memory, so it counts as an assignment too. What that holds
is unspecified; zero is chosen, because every read of it must give the same.
"""

from collections.abc import Iterable

from looppm import ir
from looppm.ir import Instruction, Type, Value
from looppm.ir.pointers import accessed_type
from looppm.loops import SsaUpdater


def promote_slots(function: ir.Function, slots: Iterable[Instruction], memory: Value) -> None:
    """Remove those `slots` that can be variables. Integer addresses are offsets from `memory`."""
    # Blocks are in reverse postorder, so each value comes before its uses here.
    positions = {each: position for position, each in enumerate(function.instructions())}
    for slot in slots:
        accesses = _accesses(slot, memory)
        types = set(map(accessed_type, accesses or ()))
        if accesses is None or len(types) > 1:
            continue
        if accesses:
            _promote(slot, sorted(accesses, key=positions.__getitem__), types.pop())
        for each in accesses:
            each.erase()
        for each in (*slot.users, slot):
            each.erase()


def _accesses(slot: Instruction, memory: Value) -> list[Instruction] | None:
    """The loads and stores of `slot`, or None if anything else that matters uses its address."""
    accesses: list[Instruction] = []
    for user in slot.users:
        if user.opcode == "getelementptr" and user.operands[0] is memory:
            accesses += user.users  # Lifting made it for one access.
        elif user.opcode == "load" or (user.opcode == "store" and user.operands[0] is not slot):
            accesses.append(user)
        elif user.users or user.opcode not in ("add", "sub", "getelementptr", "bitcast"):
            return None
    return accesses


def _promote(slot: Instruction, accesses: list[Instruction], type: Type) -> None:
    """Give the users of each load what it reads."""
    is_number = isinstance(type, ir.IntegerType | ir.FloatType)
    initial = ir.zero_of(type) if is_number else ir.Undef(type)
    held: dict[ir.Block, Value] = {slot.block: initial}
    read: dict[Value, Value] = {}
    for access in accesses:
        if access.opcode == "store":
            held[access.block] = access.operands[0]
        elif access.block in held:
            read[access] = held[access.block]
    updater = SsaUpdater(type, slot.name, initial)
    for block, value in held.items():
        updater.define(block, value)
    loads = [each for each in accesses if each.opcode == "load"]
    at_start = updater.values_at_start(load.block for load in loads if load not in read)
    for load in loads:
        value = read[load] if load in read else at_start[load.block]
        # What was stored may be an earlier load, which has been replaced already.
        read[load] = read.get(value, value)
        load.replace_all_uses_with(read[load])

"""Small copies and fills, loads from a choice of addresses, and stack slots that nothing reads.

    memset %to, 0, 8        ->      store i64 0, %to

Other passes can then forward the value, or keep it in a register. Unlike in LLVM, a copy of several
bytes stays: loaded as one integer, all of them would be poison if one is.
"""

from looppm.analyses import costs
from looppm.ir import (
    Builder,
    Instruction,
    IntegerConstant,
    IntegerType,
    PointerType,
    Value,
    opcodes,
)

_SIZES = (1, 2, 4, 8)
_LONGEST_SEARCH = 12
"""In instructions."""


def as_plain_accesses(transfer: Instruction) -> list[Instruction]:
    """Put a store, and a load if need be, before a small copy or fill that they can replace."""
    if transfer.opcode not in opcodes.MEMORY_TRANSFERS or transfer.flags:
        return []
    destination, source, length = transfer.operands
    if not isinstance(length, IntegerConstant) or length.value not in _SIZES:
        return []
    if transfer.opcode != "memset" and length.value > 1:
        return []
    type, builder = IntegerType(8 * length.value), Builder(transfer)
    is_typed = isinstance(destination.type, PointerType) and destination.type.pointee
    if is_typed or not transfer.block.function.dialect.layout.has_integers_of(type.width):
        return []
    to_alignment, from_alignment = (transfer.argument_attributes(n).alignment for n in (0, 1))
    if transfer.opcode != "memset":
        load = builder.load(type, source, alignment=from_alignment)
        accesses = [load, builder.store(load, destination, to_alignment)]
    elif isinstance(source, IntegerConstant):
        pattern = IntegerConstant(type, int.from_bytes([source.value] * length.value, "big"))
        accesses = [builder.store(pattern, destination, to_alignment)]
    else:
        return []
    for access in accesses:
        access.derive_from(transfer)
    return accesses


def as_select_of_values(load: Instruction) -> Instruction | None:
    """`std::min` loads two values, picks the address of one and loads that. Pick the value."""
    match load.opcode, load.operands:
        case "load", [Instruction(opcode="select", operands=[condition, *addresses])]:
            dialect = load.block.function.dialect
        case _:
            return None
    if load.effects.is_observable or not costs.is_native(dialect, "select", load.type):
        return None
    first, second = (_just_loaded(address, load) for address in addresses)
    if first is None or second is None or dialect.is_tuned_later:
        return None
    # What the earlier loads promise about their values, this one did not.
    for earlier in (first, second):
        for kind in ("range", "nonnull", "align", "nofpclass"):
            earlier.attach(kind, None)
    return Builder(load).select(condition, first, second, load.name)


def _just_loaded(address: Value, load: Instruction) -> Instruction | None:
    """A load like `load`, but from `address`, after which nothing has been written."""
    earlier = load.previous
    for _ in range(_LONGEST_SEARCH):
        if earlier is None or earlier.effects.writes or earlier.effects.is_ordered:
            break
        if (earlier.opcode, earlier.operands, earlier.type) == ("load", (address,), load.type):
            return earlier
        earlier = earlier.previous
    return None


def only_writers(slot: Instruction) -> list[Instruction]:
    """If nothing reads `slot` or lets it escape: all that uses it, users before definitions."""
    addresses = [slot]
    writers: dict[Instruction, None] = {}
    for address in addresses:
        for user in address.users:
            if user.opcode == "getelementptr":
                addresses.append(user)
            elif _only_writes(user, address):
                writers[user] = None
            else:
                return []
    return [*writers, *reversed(addresses)]


def _only_writes(user: Instruction, address: Instruction) -> bool:
    effects = user.effects
    if effects.is_ordered or effects.may_throw:
        return False
    if user.opcode == "store":
        return user.operands[0] is not address
    if user.opcode in opcodes.MEMORY_TRANSFERS:
        return user.operands[1] is not address
    return user.opcode in opcodes.LIFETIME_MARKERS

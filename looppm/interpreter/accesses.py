"""The meaning of the neutral operations that use memory or make a promise."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from looppm import ir
from looppm.interpreter.code import Access
from looppm.interpreter.encoding import codec_of
from looppm.interpreter.promises import NO_PROMISE, alias_claim, as_attributes, promised_by
from looppm.interpreter.values import (
    UNINITIALIZED,
    Kind,
    Meaning,
    Pointer,
    Unknown,
    known,
    undefined,
    unsupported,
)

if TYPE_CHECKING:
    from looppm.interpreter.machine import Machine


def access_of(instruction: ir.Instruction, type: ir.Type, place: str) -> Access:
    """How `instruction` reads or writes a value of `type`."""
    layout, attachments = instruction.block.function.dialect.layout, instruction.attachments
    return Access(
        codec_of(type, layout),
        instruction.alignment or layout.alignment(type) or 1,
        place,
        is_volatile="volatile" in instruction.flags,
        is_invariant="invariant.load" in attachments or "invariant.group" in attachments,
        promise=promised_by(as_attributes(attachments)),
        claim=alias_claim(attachments),
    )


def load_meaning(access: Access) -> Meaning:
    """What a load does."""
    promise, type, place = access.promise, access.codec.type, access.place
    if promise is NO_PROMISE:
        return lambda machine, pointer: machine.load(pointer, access)
    return lambda machine, at: promise.apply(machine, machine.load(at, access), type, place)


def store_meaning(access: Access) -> Meaning:
    """What a store does."""
    return lambda machine, value, pointer: machine.store(pointer, access, value)


def alloca_meaning(alloca: ir.Instruction, name: str) -> Meaning:
    """What an `alloca` does."""
    assert alloca.element_type is not None
    layout = alloca.block.function.dialect.layout
    if (size := layout.allocated_size(alloca.element_type)) is None:
        raise unsupported(f"the size of {alloca.element_type}")
    alignment = alloca.alignment or layout.alignment(alloca.element_type) or 1

    def allocate(machine: Machine, count: Any = 1) -> Pointer:
        total = size * known(count, "an allocation of size")
        return machine.allocate(total, name, storage="stack", alignment=alignment)

    return allocate


def transfer_meaning(transfer: ir.Instruction) -> Meaning:
    """What a `memset`, `memcpy` or `memmove` does."""
    opcode = transfer.opcode
    if "volatile" in transfer.flags:
        raise unsupported(f"a volatile {opcode}")
    first, second = (promised_by(transfer.argument_attributes(n)).alignment for n in (0, 1))

    def meaning(machine: Machine, destination: Any, source: Any, length: Any) -> None:
        if not known(length, f"a {opcode} of length"):
            return
        machine.reach(destination, length, first)
        machine.spend(length // 8)
        if opcode == "memset":
            machine.write_cells(destination, [source] * length)
            return
        is_same_object = machine.reach(source, length, second) is destination.target
        distance = abs(source.offset - destination.offset)
        if opcode == "memcpy" and is_same_object and 0 < distance < length:
            raise undefined("a memcpy between overlapping ranges")
        machine.write_cells(destination, machine.read_cells(source, length))

    return meaning


def lifetime_meaning(opcode: str, place: str) -> Meaning:
    """What a lifetime marker does. Outside its lifetime, a slot reads as poison."""
    is_start = opcode == "lifetime.start"
    blank = UNINITIALIZED if is_start else Unknown(Kind.POISON, place)

    def meaning(machine: Machine, pointer: Any) -> None:
        if type(pointer) is Unknown:
            return
        if pointer.target.storage != "stack" or pointer.offset:
            raise unsupported("a lifetime marker on anything but a stack slot")
        slot = pointer.target
        slot.cells, slot.blank, slot.is_writable = {}, blank, is_start

    return meaning


def assume(machine: Machine, condition: Any) -> None:
    """What an `assume` does."""
    if not known(condition, "an assumption of"):
        raise undefined("a false assumption")

"""Turning each access of a slot into accesses of its pieces.

A load or store becomes one for each piece under it, with `bytes.read` to convert between the types.
A memset becomes stores, and a copy becomes loads and stores that reach into its other end. Only a
piece without a type keeps a memset or copy, a shorter one.
"""

from dataclasses import replace
from itertools import groupby
from math import gcd

from looppm.ir import (
    ArrayType,
    Builder,
    Instruction,
    IntegerConstant,
    IntegerType,
    PointerType,
    Poison,
    Type,
    Value,
    zero_of,
)
from looppm.passes.scalar.sroa.bytes import Stored, read
from looppm.passes.scalar.sroa.edits import Edits
from looppm.passes.scalar.sroa.pieces import Partition, Piece
from looppm.passes.scalar.sroa.slices import Slice, Uses

_BYTE = IntegerType(8)


def split(slot: Instruction, uses: Uses, partition: Partition, edits: Edits) -> list[Instruction]:
    """Replace `slot` with its pieces. Return the slots that may now be split further."""
    rewriter = _Rewriter(slot, partition, edits)
    # A copy within the slot has two slices, and must read all before it writes anything.
    slices = sorted(uses.slices, key=lambda each: each.is_write)
    for access, group in groupby(slices, key=lambda each: each.access):
        if access.opcode == "load":
            rewriter.load(access, list(group))
            continue
        for each in group:
            if access.opcode == "store":
                rewriter.store(each)
            elif access.opcode == "memset":
                rewriter.fill(each)
            else:
                rewriter.copy(each)
    for user in reversed(uses.users):
        if user.opcode == "store" and isinstance(stored := user.operands[0], Instruction):
            edits.untidy.append(stored)
        # A load that still has users is of an aggregate without members.
        is_empty = user.opcode == "load" and user.users
        user.replace_with(zero_of(user.type) if is_empty else Poison(user.type))
    edits.erase_slot(slot)
    return rewriter.affected


class _Rewriter:
    """Makes the slots of the pieces, and then the code that uses them."""

    def __init__(self, slot: Instruction, partition: Partition, edits: Edits) -> None:
        self._old, self._partition, self._edits = slot, partition, edits
        self._slots = {piece: self._add_slot(piece) for piece in partition.pieces}
        self._buffers: dict[Instruction, Instruction] = {}
        self.affected = [slot for piece, slot in self._slots.items() if piece.type is None]

    def _add_slot(self, piece: Piece) -> Instruction:
        old, dialect = self._old, self._old.block.function.dialect
        slot = self._edits.add_slot(old, piece.type or ArrayType(_BYTE, piece.size), piece.start)
        if piece.type is None:
            slot.alignment = gcd(dialect.pointers.pointee(old).alignment, piece.start)
        for declaration in old.mentions:
            if record := dialect.describe_part(declaration, slot, piece.start, piece.size):
                old.debug_records += (record,)
        return slot

    def load(self, load: Instruction, slices: list[Slice]) -> None:
        builder = self._edits.before(load)
        result: Value = Poison(load.type)
        for each in slices:
            assert each.type is not None
            memory = [self._contents(builder, piece) for piece in self._partition.under(each)]
            value = read(builder, memory, each.start, each.type)
            result = builder.insertvalue(result, value, each.path) if each.path else value
        self._edits.untidy += (user for user in load.users if user.opcode == "extractvalue")
        load.replace_all_uses_with(result)

    def _contents(self, builder: Builder, piece: Piece) -> Stored:
        assert piece.type is not None
        return Stored(builder.load(piece.type, self._slots[piece]), piece.start, piece.end)

    def store(self, slice: Slice) -> None:
        builder, value = self._edits.before(slice.access), slice.access.operands[0]
        if slice.path:
            value = builder.extractvalue(value, slice.path)
        for piece in self._partition.under(slice):
            assert piece.type is not None
            part = read(builder, [Stored(value, slice.start, slice.end)], piece.start, piece.type)
            builder.store(part, self._slots[piece])

    def fill(self, slice: Slice) -> None:
        builder, byte = self._edits.before(slice.access), slice.access.operands[1]
        for piece in self._partition.under(slice):
            slot = self._slots[piece]
            if piece.type is None:
                _transfer(builder, slice.access, piece.size, (slot, slot.alignment), (byte, None))
            else:
                builder.store(_repeated(builder, byte, piece.size, piece.type), slot)

    def copy(self, slice: Slice) -> None:
        copy, builder = slice.access, self._edits.before(slice.access)
        position = 1 if slice.is_write else 0
        other, alignment = copy.operands[position], copy.argument_attributes(position).alignment
        if _base_of(other) is self._old:
            other, alignment = self._buffer(slice), 1
        if isinstance(base := _base_of(other), Instruction) and base.opcode == "alloca":
            self.affected.append(base)
        for piece in self._partition.under(slice):
            slot, offset = self._slots[piece], piece.start - slice.start
            address = _address(builder, other, offset, piece.type or _BYTE)
            aligned = gcd(alignment, offset)
            if piece.type is None:
                own, far = (slot, slot.alignment), (address, aligned)
                _transfer(
                    builder, copy, piece.size, *((own, far) if slice.is_write else (far, own))
                )
            elif slice.is_write:
                builder.store(builder.load(piece.type, address, slot.name, aligned), slot)
            else:
                builder.store(builder.load(piece.type, slot), address, aligned)

    def _buffer(self, slice: Slice) -> Instruction:
        """The slot that a copy from one part of the old slot to another goes through."""
        if slice.access not in self._buffers:
            type = ArrayType(_BYTE, slice.end - slice.start)
            self._buffers[slice.access] = self._edits.add_slot(self._old, type, "copy")
        return self._buffers[slice.access]


def _base_of(address: Value) -> Value:
    seen = set()  # In unreachable code, an address may be computed from itself.
    while isinstance(address, Instruction) and address.opcode in ("getelementptr", "bitcast"):
        if address in seen:
            break
        seen.add(address)
        address = address.operands[0]
    return address


def _address(builder: Builder, base: Value, offset: int, type: Type) -> Value:
    """The address of a `type` that is `offset` bytes after `base`, in the same object."""
    if offset:
        width = builder.block.function.dialect.layout.width_of(base.type) or 64
        index = IntegerConstant(IntegerType(width), offset)
        base = builder.getelementptr(_BYTE, _pointing_to(builder, base, _BYTE), [index])
        base.flags = frozenset({"inbounds"})
    return _pointing_to(builder, base, type)


def _pointing_to(builder: Builder, address: Value, type: Type) -> Value:
    """Only typed pointers need the cast."""
    if not isinstance(address.type, PointerType) or address.type.pointee in (None, type):
        return address
    return builder.cast("bitcast", address, replace(address.type, pointee=type))


def _transfer(
    builder: Builder, model: Instruction, size: int, *ends: tuple[Value, int | None]
) -> None:
    """Do as `model` does, on `size` bytes. The destination and the source come with alignments."""
    destination, source = (_pointing_to(builder, operand, _BYTE) for operand, _ in ends)
    opcode = "memset" if model.opcode == "memset" else "memcpy"  # Two slots cannot overlap.
    length_type = model.operands[2].type
    assert isinstance(length_type, IntegerType)
    transfer = builder.transfer(opcode, destination, source, IntegerConstant(length_type, size))
    for position, (_, alignment) in enumerate(ends):
        if alignment is not None:
            attributes = transfer.argument_attributes(position).with_("align", alignment)
            transfer.set_argument_attributes(position, attributes)


def _repeated(builder: Builder, byte: Value, size: int, type: Type) -> Value:
    """The value of `type` that has `byte` in each of its `size` bytes."""
    if byte == zero_of(_BYTE):
        return zero_of(type)
    if size > 1:
        wide = builder.cast("zext", byte, IntegerType(8 * size))
        byte = builder.binary("mul", wide, int.from_bytes(b"\1" * size))
    return read(builder, [Stored(byte, 0, size)], 0, type)

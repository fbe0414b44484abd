"""Computing what a load would read, from the values that were stored over its bytes.

    store i32 %low, %slot                   %a = zext %low to i64
    store float %high, %slot + 4      ->    %b = zext (bitcast %high to i32) to i64
    load i64, %slot                         or %a, (shl %b, 32)

Front ends rely on such *type punning* to pass a small structure in registers. Vectors are handled
lane by lane, since one lane may be poison while the others matter. All else goes through integers.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from looppm.ir import (
    Builder,
    DataLayout,
    FloatType,
    IntegerType,
    PointerType,
    Poison,
    Type,
    Undef,
    Value,
    VectorType,
)


class Stored(NamedTuple):
    """A value, and the bytes from `start` up to `end` that hold it."""

    value: Value
    start: int
    end: int


def is_plain_bytes(type: Type, layout: DataLayout) -> bool:
    """Whether a value of `type` is just its bytes in memory, in a known order. An `i1` is not."""
    scalar = type.scalar
    width = scalar.width if isinstance(scalar, FloatType) else layout.width_of(scalar)
    # The halves of this format are in the same order whatever the machine's order of bytes.
    is_pair = isinstance(scalar, FloatType) and scalar.name == "ppc_fp128"
    return width is not None and width % 8 == 0 and not is_pair and layout.is_big_endian is not None


def read(builder: Builder, memory: Sequence[Stored], start: int, type: Type) -> Value:
    """What a load of `type` at `start` yields, if `memory` is all that was written."""
    end = start + _size(builder, type)
    memory = [each for each in memory if each.start < end and start < each.end]
    if not memory:
        return Undef(type)
    if (memory[0].start, memory[0].end) == (start, end):
        whole = memory[0].value
        has_pointers = any(isinstance(each.scalar, PointerType) for each in (type, whole.type))
        if whole.type == type:
            return whole
        if not has_pointers or _are_pointers_alike(whole.type, type):
            return builder.cast("bitcast", whole, type)
    if isinstance(type, VectorType):
        vector: Value = Poison(type)
        for index, offset in enumerate(range(start, end, _size(builder, type.element))):
            vector = builder.insertelement(
                vector, read(builder, memory, offset, type.element), index
            )
        return vector
    if any(isinstance(each.value.type, VectorType) for each in memory):
        lanes = [lane for each in memory for lane in _lanes(builder, each, start, end)]
        return read(builder, lanes, start, type)
    # Bytes that were never written are undef, and zero is one choice for that.
    bits, *others = (_bits_within(builder, each, start, end) for each in memory)
    for other in others:
        bits = builder.binary("or", bits, other)
    return _cast(builder, "inttoptr" if isinstance(type, PointerType) else "bitcast", bits, type)


def _lanes(builder: Builder, stored: Stored, start: int, end: int) -> Iterator[Stored]:
    """The lanes of `stored` that overlap the bytes from `start` to `end`. A scalar is one lane."""
    if not isinstance(stored.value.type, VectorType):
        yield stored
        return
    size = _size(builder, stored.value.type.element)
    for index, offset in enumerate(range(stored.start, stored.end, size)):
        if offset < end and start < offset + size:
            yield Stored(builder.extractelement(stored.value, index), offset, offset + size)


def _bits_within(builder: Builder, stored: Stored, start: int, end: int) -> Value:
    """The integer in the bytes from `start` to `end`, if all but those of `stored` are zero."""
    first, last = max(start, stored.start), min(end, stored.end)
    if builder.block.function.dialect.layout.is_big_endian:
        dropped, added = stored.end - last, end - last
    else:
        dropped, added = first - stored.start, first - start
    opcode = "ptrtoint" if isinstance(stored.value.type, PointerType) else "bitcast"
    bits = _cast(builder, opcode, stored.value, IntegerType(8 * (stored.end - stored.start)))
    if dropped:
        bits = builder.binary("lshr", bits, 8 * dropped)
    bits = _cast(builder, "trunc", bits, IntegerType(8 * (last - first)))
    bits = _cast(builder, "zext", bits, IntegerType(8 * (end - start)))
    return builder.binary("shl", bits, 8 * added) if added else bits


def _are_pointers_alike(first: Type, second: Type) -> bool:
    """Whether two typed pointers differ only in what they point to."""
    if isinstance(first, PointerType) and isinstance(second, PointerType):
        return first.address_space == second.address_space
    return False


def _cast(builder: Builder, opcode: str, value: Value, type: Type) -> Value:
    return value if value.type == type else builder.cast(opcode, value, type)


def _size(builder: Builder, type: Type) -> int:
    size = builder.block.function.dialect.layout.stored_size(type)
    assert size is not None
    return size

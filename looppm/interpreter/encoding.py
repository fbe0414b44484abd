"""Between values and the cells of memory.

A cell is a byte: a number, an `Unknown`, or a `PointerPart`, which keeps a stored pointer's
provenance. In an IR whose offsets count elements, one cell holds all the bits of a value.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from looppm import ir
from looppm.fold import floats
from looppm.interpreter.values import (
    NOWHERE,
    UNINITIALIZED,
    Kind,
    Pointer,
    Token,
    Unknown,
    member_types,
    unsupported,
)
from looppm.ir.constants import FLOAT_CODES

if TYPE_CHECKING:
    from looppm.interpreter.machine import Machine


class PointerPart(NamedTuple):
    """One cell of a stored pointer, and what it would be if the address were stored instead."""

    pointer: Pointer
    position: int
    bits: int


class Codec(NamedTuple):
    """How the values of one type lie in memory."""

    type: ir.Type
    size: int
    encode: Callable[[Any], Sequence[Any]]
    decode: Callable[[Machine, Sequence[Any]], Any]


@lru_cache(maxsize=64)
def width_of(type: ir.Type, layout: ir.DataLayout) -> int:
    """How many bits a scalar has."""
    return type.width if isinstance(type, ir.FloatType) else layout.width_of(type) or 64


def rounding(type: ir.Type) -> Callable[[float], float]:
    """The function that gives the nearest number of a floating-point `type`."""
    if not floats.is_supported(type):
        raise unsupported(f"the type {type}")
    form = struct.Struct(FLOAT_CODES[type.name])

    def nearest(number: float) -> float:
        try:
            return float(form.unpack(form.pack(number))[0])
        except OverflowError:
            return math.copysign(math.inf, number)

    return float if type.width == 64 else nearest


def to_bits(value: Any, type: ir.Type) -> int:
    """The bits of a scalar that is known."""
    if isinstance(value, float) and floats.is_supported(type):
        return int.from_bytes(struct.pack(FLOAT_CODES[type.name], value))
    return value.address if isinstance(value, Pointer) else int(value)


def from_bits(bits: int, type: ir.Type, machine: Machine) -> Any:
    """The scalar of `type` that has the lowest of these `bits`."""
    if isinstance(type, ir.IntegerType):
        return bits & ((1 << type.width) - 1)
    if isinstance(type, ir.PointerType):
        return machine.pointer_at(bits & ((1 << width_of(type, machine.layout)) - 1))
    if floats.is_supported(type):
        return ir.FloatConstant(type, bits=bits & ((1 << type.width) - 1)).value
    if isinstance(type, ir.FloatType):
        raise unsupported(f"the type {type}")
    return Token(bits)


def reinterpret(machine: Machine, value: Any, source: ir.Type, result: ir.Type) -> Any:
    """A bitcast: lay the lanes side by side, and cut the bits into the lanes of `result`."""
    layout = machine.layout
    order = -1 if layout.is_big_endian else 1
    lanes = (value if isinstance(source, ir.VectorType) else (value,))[::order]
    old, new = width_of(source.scalar, layout), width_of(result.scalar, layout)
    parts = []
    for start in range(0, len(lanes) * old, new):
        covered = lanes[start // old : (start + new - 1) // old + 1]
        cells = [e if type(e) is Unknown else to_bits(e, source.scalar) for e in covered]
        bits = _joined(machine, cells, old)
        is_known = isinstance(bits, int)
        parts.append(from_bits(bits >> start % old, result.scalar, machine) if is_known else bits)
    return tuple(parts[::order]) if isinstance(result, ir.VectorType) else parts[0]


def _joined(machine: Machine, cells: Sequence[Any], width: int) -> Any:
    """The number whose digits, of `width` bits and the lowest first, are `cells`."""
    unknowns = [cell for cell in cells if type(cell) is Unknown]
    if len(unknowns) == len(cells) and all(each.kind is Kind.UNDEF for each in unknowns):
        return unknowns[0]
    if unknowns and (result := machine.spread(unknowns, may_be_poison=False)):
        return result
    bits = 0
    for cell in reversed(cells):
        if type(cell) is PointerPart:
            machine.expose(cell.pointer.target)
        digit = 0 if type(cell) is Unknown else cell.bits if type(cell) is PointerPart else cell
        bits = bits << width | digit
    return bits


def codec_of(type: ir.Type, layout: ir.DataLayout) -> Codec:
    """The codec for `type`."""
    members, size = member_types(type), layout.stored_size(type)
    if size is None:
        raise unsupported(f"{type} in memory")
    if members is None:
        return _scalar_codec(type, size, layout)
    if isinstance(type, ir.VectorType) and width_of(type.element, layout) % 8:
        return _packed_codec(type, layout)
    codecs = {member: codec_of(member, layout) for member in dict.fromkeys(members)}
    parts = [(member_offset(type, n, layout), codecs[each]) for n, each in enumerate(members)]

    def encode(value: Any) -> Sequence[Any]:
        cells = [UNINITIALIZED] * size
        for (start, codec), member in zip(parts, value, strict=True):
            cells[start : start + codec.size] = codec.encode(member)
        return cells

    def decode(machine: Machine, cells: Sequence[Any]) -> Any:
        return tuple(codec.decode(machine, cells[at : at + codec.size]) for at, codec in parts)

    return Codec(type, size, encode, decode)


def member_offset(type: ir.Type, index: int, layout: ir.DataLayout) -> int:
    """How far into a vector or aggregate a member starts."""
    if isinstance(type, ir.VectorType):
        return index * (layout.stored_size(type.element) or 0)
    return layout.member_offset(type, index) or 0


def _packed_codec(vector: ir.VectorType, layout: ir.DataLayout) -> Codec:
    """Lanes that are not whole bytes lie in memory as one integer does."""
    width, order = width_of(vector.element, layout), -1 if layout.is_big_endian else 1
    whole = codec_of(ir.IntegerType(width * vector.count), layout)

    def encode(lanes: Any) -> Sequence[Any]:
        if any(type(lane) is Unknown for lane in lanes):
            raise unsupported(f"an unknown lane of {vector} in memory")
        return whole.encode(sum(lane << n * width for n, lane in enumerate(lanes[::order])))

    def decode(machine: Machine, cells: Sequence[Any]) -> Any:
        return reinterpret(machine, whole.decode(machine, cells), whole.type, vector)

    return Codec(vector, whole.size, encode, decode)


def _scalar_codec(scalar: ir.Type, size: int, layout: ir.DataLayout) -> Codec:
    if not isinstance(scalar, ir.IntegerType | ir.FloatType | ir.PointerType):
        return Codec(scalar, size, lambda value: [value] * size, lambda _, cells: cells[0])
    width = width_of(scalar, layout)
    mask, is_one_cell = (1 << width) - 1, size == 1
    order: Literal["big", "little"] = "big" if layout.is_big_endian else "little"
    is_integer, is_pointer = isinstance(scalar, ir.IntegerType), isinstance(scalar, ir.PointerType)

    def encode(value: Any) -> Sequence[Any]:
        if type(value) is Unknown:
            return [value] * size
        bits = value if is_integer else to_bits(value, scalar) & mask
        cells = [bits] if is_one_cell else bits.to_bytes(size, order)
        if is_pointer and value.target is not NOWHERE:
            return [PointerPart(value, position, cell) for position, cell in enumerate(cells)]
        return cells

    def decode(machine: Machine, cells: Sequence[Any]) -> Any:
        first = cells[0]
        if is_pointer and type(first) is PointerPart and _is_one_pointer(cells):
            return first.pointer
        try:
            bits = first + 0 if is_one_cell else int.from_bytes(cells, order)
        except TypeError:  # Some cell is not a number.
            bits = _joined(machine, cells[::-1] if order == "big" else cells, 8)
            if type(bits) is Unknown:
                return bits
        return bits & mask if is_integer else from_bits(bits, scalar, machine)

    return Codec(scalar, size, encode, decode)


def _is_one_pointer(cells: Sequence[Any]) -> bool:
    pointer = cells[0].pointer
    for position, cell in enumerate(cells):
        if type(cell) is not PointerPart or cell.pointer is not pointer:
            return False
        if cell.position != position:
            return False
    return True

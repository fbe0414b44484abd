"""The `target datalayout` string: the sizes and alignments of types on the target machine."""

import re
from typing import NamedTuple

from looppm.ir import (
    ArrayType,
    FloatType,
    IntegerType,
    NamedStructType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from looppm.ir.layout import DataLayout

_DEFAULTS = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128"
_SPECIFICATION = re.compile(r"(p|i|f|v|a|ni|n)(\d{0,8})((?::\d{1,8})*)")


class _Shape(NamedTuple):
    size: int
    alignment: int
    offsets: tuple[int, ...] = ()


class LLVMDataLayout(DataLayout):
    """LLVM's defaults, overridden by a layout string. It states bits; the answers are in bytes."""

    def __init__(self, text: str = "") -> None:
        self.is_big_endian = "E" in text.split("-")
        self._table: dict[str, dict[int, list[int]]] = {kind: {} for kind in "pifva"}
        self._lists: dict[str, list[int]] = {"n": [], "ni": []}
        self._shapes: dict[Type, _Shape | None] = {}
        for match in filter(None, map(_SPECIFICATION.fullmatch, f"{_DEFAULTS}-{text}".split("-"))):
            kind, numbers = match[1], [int(number) for number in match[3].split(":")[1:]]
            if kind in self._lists:
                self._lists[kind] = [int(match[2]), *numbers] if match[2] else numbers
            elif len(numbers) >= (2 if kind == "p" else 1):
                self._table[kind][int(match[2] or 0)] = numbers

    def stored_size(self, type: Type) -> int | None:
        shape = self._shape(type)
        return shape and shape.size

    def allocated_size(self, type: Type) -> int | None:
        shape = self._shape(type)
        return shape and _round_up(shape.size, shape.alignment)

    def alignment(self, type: Type) -> int | None:
        shape = self._shape(type)
        return shape and shape.alignment

    def field_offset(self, structure: Type, index: int) -> int | None:
        shape = self._shape(structure)
        return shape.offsets[index] if shape and 0 <= index < len(shape.offsets) else None

    def index_width(self, pointer: PointerType) -> int | None:
        width, *others = self._pointer(pointer)
        is_plain = pointer.address_space not in self._lists["ni"] and others[2:] in ([], [width])
        return width if is_plain else None

    def is_native_width(self, width: int) -> bool:
        return width in (self._lists["n"] or [8, 16, 32, 64])

    def has_integers_of(self, width: int) -> bool:
        return True

    def _pointer(self, pointer: PointerType) -> list[int]:
        return self._table["p"].get(pointer.address_space, self._table["p"][0])

    def _shape(self, type: Type) -> _Shape | None:
        if type not in self._shapes:
            self._shapes[type] = None  # A structure that contains itself has no size.
            self._shapes[type] = self._measure(type)
        return self._shapes[type]

    def _measure(self, type: Type) -> _Shape | None:
        match type:
            case IntegerType(width):
                known = self._table["i"]
                nearest = min((each for each in known if each >= width), default=max(known))
                return _in_bytes(width, known[nearest][0])
            case FloatType(_, width):
                return self._listed_or_natural("f", width)
            case PointerType():
                return _in_bytes(*self._pointer(type)[:2])
            case VectorType(IntegerType(width) | FloatType(_, width), count, False):
                return self._listed_or_natural("v", width * count)
            case VectorType(PointerType() as pointer, count, False):
                return self._listed_or_natural("v", self._pointer(pointer)[0] * count)
            case ArrayType(element, count) if shape := self._shape(element):
                return _Shape(_round_up(shape.size, shape.alignment) * count, shape.alignment)
            case (StructType() as body) | NamedStructType(body=StructType() as body):
                return self._measure_structure(body)
        return None

    def _listed_or_natural(self, kind: str, width: int) -> _Shape:
        natural = 1 << (width - 1).bit_length()
        return _in_bytes(width, self._table[kind].get(width, [natural])[0])

    def _measure_structure(self, body: StructType) -> _Shape | None:
        size, alignment, offsets = 0, 1, []
        for field in body.fields:
            if (shape := self._shape(field)) is None:
                return None
            wanted = 1 if body.is_packed else shape.alignment
            offsets.append(_round_up(size, wanted))
            size = offsets[-1] + _round_up(shape.size, shape.alignment)
            alignment = max(alignment, wanted)
        least = 1 if body.is_packed else self._table["a"].get(0, [0])[0] // 8
        return _Shape(_round_up(size, alignment), max(alignment, least), tuple(offsets))


def _in_bytes(size: int, alignment: int) -> _Shape:
    return _Shape((size + 7) // 8, max(1, alignment // 8))


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment

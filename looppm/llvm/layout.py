"""The sizes and alignments of types on the target machine.

The `target datalayout` string does not always settle them. Where it is missing, LLVM's tools take
the layout of the triple, or of the machine they run on. An old string means one thing to the LLVM
that wrote it and another to LLVM 22, which upgrades it on reading.

Invariant: an answer holds for every layout that the module may be compiled with; else it is None.
So each such *candidate* is measured, and what they agree on is the answer. If the candidates cannot
be listed, because the triple or a part of the string is unknown, nothing is answered.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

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
from looppm.llvm import targets

_DEFAULTS = "e-p:64:64-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128"
_NUMBER = r"\d{1,8}"
_SPECIFICATION = re.compile(
    rf"""  [eE] | ve | m:\w | F[in]{_NUMBER} | [SAGP]{_NUMBER} | s[\d:]*
        |  (?P<kind> p(?=[^:]*:\d+:) | [ifva](?=\d*:) | ni? )
           (?P<flags> (?<=p)[eu]+ )? (?P<key> {_NUMBER} )? (?: \( (?P<name> \w+ ) \) )?
           (?P<numbers> (?: :{_NUMBER} )* )""",
    re.VERBOSE,
)
_Answer = TypeVar("_Answer")


class _Shape(NamedTuple):
    size: int
    alignment: int
    offsets: tuple[int, ...] = ()

    @property
    def stride(self) -> int:
        return _round_up(self.size, self.alignment)


class _Facts(NamedTuple):
    """What all candidates say about one type."""

    size: int | None = None
    stride: int | None = None
    alignment: int | None = None
    offsets: tuple[int, ...] | None = None


class LLVMDataLayout(DataLayout):
    """What is certain about the layout of a module with this layout string and triple."""

    def __init__(self, text: str = "", triple: str = "") -> None:
        texts = targets.possible_layouts(text, triple)
        is_understood = all(map(_SPECIFICATION.fullmatch, filter(None, text.split("-"))))
        self._candidates = [_Candidate(each) for each in texts] if is_understood else []
        self._facts: dict[Type, _Facts] = {}
        self._index_widths: dict[int, int | None] = {}
        # A tool that puts in its own machine's layout does so after it has read the accesses.
        self._aligns_by_default = not text and targets.names_no_machine(triple)
        self.is_big_endian = _agreed(each.is_big_endian for each in self._candidates)
        self.named_spaces = _Candidate(texts[-1]).named_spaces if texts else {}
        """The address spaces "A", "G" and "P" of allocas, globals and code, and any others."""

    def stored_size(self, type: Type) -> int | None:
        return self._facts_of(type).size

    def allocated_size(self, type: Type) -> int | None:
        return self._facts_of(type).stride

    def alignment(self, type: Type) -> int | None:
        return self._facts_of(type).alignment

    def field_offset(self, structure: Type, index: int) -> int | None:
        offsets = self._facts_of(structure).offsets or ()
        return offsets[index] if 0 <= index < len(offsets) else None

    def index_width(self, pointer: PointerType) -> int | None:
        space = pointer.address_space
        if space not in self._index_widths:
            widths = (each.index_width(pointer) for each in self._candidates)
            self._index_widths[space] = _agreed(widths)
        return self._index_widths[space]

    def is_native_width(self, width: int) -> bool:
        if not self._candidates:
            return super().is_native_width(width)
        return width in self._candidates[-1].native_widths

    def has_integers_of(self, width: int) -> bool:
        return True

    def _facts_of(self, type: Type) -> _Facts:
        if (facts := self._facts.get(type)) is None:
            # Whether a type has a size at all does not depend on the candidate.
            shapes = [shape for each in self._candidates if (shape := each.shape(type))]
            aligning = shapes[:1] if self._aligns_by_default else shapes
            facts = self._facts[type] = _Facts(
                _agreed(shape.size for shape in shapes),
                _agreed(shape.stride for shape in shapes),
                _agreed(shape.alignment for shape in aligning),
                _agreed(shape.offsets for shape in shapes),
            )
        return facts


def _agreed(answers: Iterable[_Answer]) -> _Answer | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None


class _Candidate:
    """LLVM's defaults, overridden by a layout string. It states bits; shapes are in bytes."""

    def __init__(self, text: str) -> None:
        self.is_big_endian = False
        self.native_widths = [8, 16, 32, 64]
        self.named_spaces = dict.fromkeys("AGP", 0)
        self._aligns_vectors_as_elements = False
        self._table: dict[str, dict[int, list[int]]] = {kind: {} for kind in "pifva"}
        self._special_spaces: set[int] = set()
        """Where a pointer is more than an integer."""
        self._shapes: dict[Type, _Shape | None] = {}
        for match in filter(None, map(_SPECIFICATION.fullmatch, f"{_DEFAULTS}-{text}".split("-"))):
            self._learn(match)

    def _learn(self, specification: re.Match[str]) -> None:
        word, kind, key = specification[0], specification["kind"], int(specification["key"] or 0)
        numbers = [int(number) for number in (specification["numbers"] or "").split(":")[1:]]
        if word in ("e", "E"):
            self.is_big_endian = word == "E"
        elif word == "ve":
            self._aligns_vectors_as_elements = True
        elif word[0] in "AGP":
            self.named_spaces[word[0]] = int(word[1:])
        elif kind == "n":
            self.native_widths = [key, *numbers]
        elif kind == "ni":
            self._special_spaces.update(numbers)
        elif kind:
            self._table[kind][key] = numbers
            if specification["flags"]:
                self._special_spaces.add(key)
            if specification["name"]:
                self.named_spaces[specification["name"]] = key

    def index_width(self, pointer: PointerType) -> int | None:
        width, *others = self._pointer(pointer)
        is_plain = pointer.address_space not in self._special_spaces and others[2:] in ([], [width])
        return width if is_plain else None

    def shape(self, type: Type) -> _Shape | None:
        if type not in self._shapes:
            self._shapes[type] = None  # A structure that contains itself has no size.
            self._shapes[type] = self._measure(type)
        return self._shapes[type]

    def _pointer(self, pointer: PointerType) -> list[int]:
        return self._table["p"].get(pointer.address_space, self._table["p"][0])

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
            case VectorType() if self._aligns_vectors_as_elements:
                return None
            case VectorType(IntegerType(width) | FloatType(_, width), count, False):
                return self._listed_or_natural("v", width * count)
            case VectorType(PointerType() as pointer, count, False):
                return self._listed_or_natural("v", self._pointer(pointer)[0] * count)
            case ArrayType(element, count) if shape := self.shape(element):
                return _Shape(shape.stride * count, shape.alignment)
            case (StructType() as body) | NamedStructType(body=StructType() as body):
                return self._measure_structure(body)
        return None

    def _listed_or_natural(self, kind: str, width: int) -> _Shape:
        natural = 1 << (width - 1).bit_length()
        return _in_bytes(width, self._table[kind].get(width, [natural])[0])

    def _measure_structure(self, body: StructType) -> _Shape | None:
        size, alignment, offsets = 0, 1, []
        for field in body.fields:
            if (shape := self.shape(field)) is None:
                return None
            wanted = 1 if body.is_packed else shape.alignment
            offsets.append(_round_up(size, wanted))
            size = offsets[-1] + shape.stride
            alignment = max(alignment, wanted)
        least = 1 if body.is_packed else self._table["a"].get(0, [0])[0] // 8
        return _Shape(_round_up(size, alignment), max(alignment, least), tuple(offsets))


def _in_bytes(size: int, alignment: int) -> _Shape:
    return _Shape((size + 7) // 8, max(1, alignment // 8))


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment

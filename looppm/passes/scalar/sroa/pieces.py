"""Cutting a slot into pieces, each of which becomes a slot of its own.

    store i64   |---------------|
    store i32           |-------|
    memcpy      |-------------------------------|
    pieces      |  i32  |  i32  |   8 bytes     |

Invariant: a write covers each piece wholly or not at all. So no write has to merge its value with
an older one, which would let poison in one field spread to its neighbor. A load may take a part of
a piece, so that a wide value is not shredded just because someone looks at one of its bytes.

Bytes that nothing writes get no piece, and read as undef. A piece that is only ever copied may have
no type; it stays in memory, until the other end of a copy is split and so tells what it holds.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from looppm.fold import member_type
from looppm.ir import (
    FloatType,
    Instruction,
    IntegerType,
    PointerType,
    Type,
    VectorType,
)
from looppm.passes.scalar.sroa.bytes import is_plain_bytes
from looppm.passes.scalar.sroa.slices import Slice, is_aggregate

MOST_GROWTH = 32
"""How many accesses of pieces each access of the slot may turn into, on average."""
_REGISTER_SIZES = (1, 2, 4, 8)


@dataclass(eq=False)
class Piece:
    """The bytes from `start` up to `end`, and the slices that touch them."""

    start: int
    end: int
    slices: list[Slice] = field(default_factory=list)
    type: Type | None = None

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def is_needed(self) -> bool:
        """Whether it is written, and someone may look. A debugger does, after a store."""
        is_seen = any(each.type or not each.is_write for each in self.slices)
        return is_seen and any(each.is_write for each in self.slices)


class Partition:
    """The pieces of one slot."""

    def __init__(self, slot: Instruction, slices: list[Slice], *, copies_as_integers: bool) -> None:
        self._slot, self._slices = slot, slices
        self._layout = slot.block.function.dialect.layout
        # Only the loads can tell where the fields are in what a memset or copy has written.
        is_filled = any(each.is_write and each.type is None for each in slices)
        cutting = [each for each in slices if is_filled or each.is_write or each.type is None]
        cuts = sorted({edge for each in cutting for edge in (each.start, each.end)})
        self._arrange([Piece(start, end) for start, end in pairwise(cuts)])
        growth = sum(len(self._indices(each)) for each in slices)
        self._is_too_fine = growth > MOST_GROWTH * len(slices)
        for each in () if self._is_too_fine else slices:
            for piece in self.under(each):
                piece.slices.append(each)
        self._arrange([piece for piece in self.pieces if piece.is_needed])
        for piece in self.pieces:
            piece.type = self._accessed_type(piece) or self._declared_type(piece)
            if piece.type is None and copies_as_integers and piece.size in _REGISTER_SIZES:
                piece.type = IntegerType(8 * piece.size)

    @property
    def leaves_bytes(self) -> bool:
        """Whether a piece has no type, and so stays in memory."""
        return any(piece.type is None for piece in self.pieces)

    def under(self, slice: Slice) -> list[Piece]:
        """The pieces that `slice` touches, in order."""
        return [self.pieces[index] for index in self._indices(slice)]

    def obstacle(self) -> str | None:
        """Say why the slot should stay as it is, or return None."""
        if self._is_too_fine:
            return "it is copied as a whole too often for the number of its parts"
        if len(self.pieces) == 1 and self.leaves_bytes:
            (piece,) = self.pieces
            if len(piece.slices) == len(self._slices):
                return "it is only copied as a whole"
        for piece in self.pieces:
            if all(_fits(each, piece) for each in piece.slices):
                continue
            for type in filter(None, (each.type for each in piece.slices)):
                if not is_plain_bytes(type, self._layout):
                    return f"it is accessed as {type} and in another way, and the bytes may differ"
        return None

    def _arrange(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self._starts = [piece.start for piece in pieces]
        self._ends = [piece.end for piece in pieces]

    def _indices(self, slice: Slice) -> range:
        return range(bisect_right(self._ends, slice.start), bisect_left(self._starts, slice.end))

    def _accessed_type(self, piece: Piece) -> Type | None:
        """The type that loses least, among those that loads and stores suggest."""
        types = [self._type_within(each, piece) for each in piece.slices if each.type]
        return max(types, key=_preference, default=None)

    def _type_within(self, slice: Slice, piece: Piece) -> Type:
        """What the load or store `slice` takes `piece` for."""
        assert slice.type is not None
        if (slice.start, slice.end) == (piece.start, piece.end):
            return slice.type
        if (
            isinstance(slice.type, VectorType)
            and slice.start <= piece.start < piece.end <= slice.end
        ):
            lane = self._layout.stored_size(slice.type.element)
            if lane and (piece.start - slice.start) % lane == piece.size % lane == 0:
                count = piece.size // lane
                return slice.type.element if count == 1 else VectorType(slice.type.element, count)
        return IntegerType(8 * piece.size)

    def _declared_type(self, piece: Piece) -> Type | None:
        """The type of the field that is exactly `piece`, unless an integer, which may hide more."""
        type, offset = self._slot.element_type, piece.start
        while type is not None and is_aggregate(type):
            index = self._layout.member_index_at(type, offset)
            offset -= self._layout.member_offset(type, index) or 0
            type = member_type(type, index)
        if type is None or offset or self._layout.stored_size(type) != piece.size:
            return None
        is_integer = isinstance(type, IntegerType)
        return type if is_plain_bytes(type, self._layout) and not is_integer else None


def _fits(slice: Slice, piece: Piece) -> bool:
    return (slice.start, slice.end, slice.type) == (piece.start, piece.end, piece.type)


def _preference(type: Type) -> tuple[int, bool, bool]:
    """Lanes keep poison apart, and a pointer knows its object. An integer does neither."""
    lanes = type.count if isinstance(type, VectorType) else 1
    return lanes, isinstance(type.scalar, PointerType), isinstance(type.scalar, FloatType)

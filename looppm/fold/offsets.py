"""Rewriting arithmetic on addresses as arithmetic on their offsets.

    %end = getelementptr inbounds i32, ptr %begin, i64 %n
    %bytes = sub (ptrtoint %end), (ptrtoint %begin)         ->      %bytes = mul nsw i64 %n, 4

Invariant: two steps become one only if one of them is constant. In `a[i][j]` the step to the row
stays apart, because it can leave the loop over `j`.
"""

from looppm.fold.expressions import Expression
from looppm.fold.subject import Subject
from looppm.ir import (
    Instruction,
    IntegerConstant,
    IntegerType,
    NullConstant,
    PointerType,
    Type,
    Value,
)
from looppm.ir.builder import indexed_type
from looppm.ir.layout import DataLayout

_BYTE = IntegerType(8)
_INSIDE = frozenset({"inbounds"})
_NO_SIGNED_WRAP = frozenset({"nsw"})


def rewrite_addresses(subject: Subject) -> Value | None:
    """A simpler form of an operation that makes, compares or subtracts addresses."""
    layout = subject.instruction.block.function.dialect.layout
    match subject.opcode, subject.operands:
        case "getelementptr", [Instruction(opcode="getelementptr") as inner, *_] if (
            joined := _added(inner, subject.instruction, layout)
            or _appended(inner, subject.instruction)
        ):
            return joined
        case "getelementptr", [_, Instruction(opcode="ashr" | "sdiv") as count]:
            return _in_bytes(subject.instruction, count, layout)
        case "icmp", [left, right] if isinstance(left.type, PointerType):
            return _compared_offsets(subject, left, right, layout)
        case "icmp" | "sub", [Instruction(opcode="ptrtoint") as left, Instruction() as right]:
            return _on_pointers(subject, left, right, layout)
        case "ptrtoint", [Instruction(opcode="inttoptr", operands=[number]) as pointer]:
            is_whole = number.type == subject.type == _index_type(pointer, layout)
            return number if is_whole else None
    return None


def _index_type(pointer: Value, layout: DataLayout) -> IntegerType | None:
    width = layout.index_width(pointer.type) if isinstance(pointer.type, PointerType) else None
    return IntegerType(width) if width else None


def _is_untyped(pointer: Value) -> bool:
    return isinstance(pointer.type, PointerType) and pointer.type.pointee is None


# Steps


def _step(
    model: Instruction, flags: frozenset[str], element: Type | None, *operands: Value
) -> Expression:
    return Expression("getelementptr", model.type, operands, flags, element_type=element)


def _shared_flags(inner: Instruction, outer: Instruction) -> frozenset[str]:
    """Two offsets that do not wrap may have a sum that does, unless they are within one object."""
    return inner.flags & outer.flags - {"nusw"}


def _added(inner: Instruction, outer: Instruction, layout: DataLayout) -> Value | None:
    """Two constant steps as one: in elements if they count the same ones, or else in bytes."""
    base, index = inner.operands[0], _index_type(outer, layout)
    if index is None or base.type != outer.type:
        return None
    flags = _shared_flags(inner, outer)
    match inner.operands[1:], outer.operands[1:]:
        case [IntegerConstant() as first], [IntegerConstant() as second] if (
            inner.element_type == outer.element_type and first.type == second.type == index
        ):
            total = IntegerConstant(index, first.value + second.value)
            return _step(outer, flags, outer.element_type, base, total)
    distances = [layout.constant_offset(each) for each in (inner, outer)]
    if None in distances or not _is_untyped(base):
        return None
    return _step(outer, flags, _BYTE, base, IntegerConstant(index, sum(filter(None, distances))))


def _appended(inner: Instruction, outer: Instruction) -> Value | None:
    """A step to a member, and one into that member, as one path."""
    match outer.operands:
        case [_, IntegerConstant(value=0), *path] if inner.has_one_use and inner.element_type:
            reached = indexed_type(inner.element_type, inner.operands[2:])
        case _:
            return None
    is_constant = _are_numbers(*path) or _are_numbers(*inner.operands[1:])
    if reached != outer.element_type or not is_constant or len(inner.operands) < 2:
        return None
    return _step(outer, _shared_flags(inner, outer), inner.element_type, *inner.operands, *path)


def _are_numbers(*indices: Value) -> bool:
    return all(isinstance(each, IntegerConstant) for each in indices)


def _in_bytes(step: Instruction, count: Instruction, layout: DataLayout) -> Value | None:
    """A step by a number of elements that was itself worked out from a number of bytes."""
    base, (size, divisor) = step.operands[0], count.operands
    if "exact" not in count.flags or not isinstance(divisor, IntegerConstant):
        return None
    if not _is_untyped(base) or count.type != _index_type(base, layout) or not step.element_type:
        return None
    stride = layout.allocated_size(step.element_type) or 0
    is_shift = count.opcode == "ashr" and stride.bit_count() == 1
    is_stride = divisor.signed == (stride.bit_length() - 1 if is_shift else stride)
    if not is_stride or not (is_shift or count.opcode == "sdiv"):
        return None
    return _step(step, step.flags & _INSIDE, _BYTE, base, size)


# Differences and comparisons


def _on_pointers(
    subject: Subject, left: Instruction, right: Instruction, layout: DataLayout
) -> Value | None:
    """A comparison or difference of two addresses that were turned into integers."""
    if right.opcode != "ptrtoint":
        return None
    (first,), (second,) = left.operands, right.operands
    if first.type != second.type or left.type != _index_type(first, layout):
        return None
    if subject.opcode == "icmp":
        is_signed = subject.predicate[0] == "s"
        pair = (first, second)
        return (
            None
            if is_signed
            else Expression("icmp", subject.type, pair, predicate=subject.predicate)
        )
    match _offsets_from_one_base(first, second, layout):
        case IntegerConstant() as end, IntegerConstant() as start:
            return IntegerConstant(end.type, end.value - start.value)
        case end, IntegerConstant(value=0):
            return end
        case end, start:
            return Expression("sub", subject.type, (end, start))
    return None


def _compared_offsets(
    subject: Subject, left: Value, right: Value, layout: DataLayout
) -> Value | None:
    """Within one object, addresses are in the order of their signed offsets."""
    if subject.predicate[0] == "s" or isinstance(right, NullConstant):
        return None
    offsets = _offsets_from_one_base(left, right, layout)
    if offsets is None:
        return None
    predicate = subject.predicate.replace("u", "s")
    match offsets:
        case Expression(operands=[i, size]), Expression(operands=[j, other]) if size == other:
            offsets = i, j
        case Expression(operands=[i, _]), IntegerConstant(value=0) as zero:
            offsets = i, zero
        case IntegerConstant(value=0) as zero, Expression(operands=[j, _]):
            offsets = zero, j
    return Expression("icmp", subject.type, offsets, predicate=predicate)


def _offsets_from_one_base(
    left: Value, right: Value, layout: DataLayout
) -> tuple[Value, Value] | None:
    """How many bytes each lies from a pointer that is at most one step away from both."""
    for base, first in _bases(left, layout):
        for other, second in _bases(right, layout):
            if base == other:
                return first, second
    return None


def _bases(pointer: Value, layout: DataLayout) -> list[tuple[Value, Value]]:
    """The pointer itself and the one that it steps from, each with the distance in bytes."""
    index = _index_type(pointer, layout)
    if index is None:
        return []
    bases: list[tuple[Value, Value]] = [(pointer, IntegerConstant(index, 0))]
    if not isinstance(pointer, Instruction) or "inbounds" not in pointer.flags:
        return bases
    base, *indices = pointer.operands
    match pointer.element_type and layout.offset_of(pointer.element_type, indices):
        case constant, []:
            bases.append((base, IntegerConstant(index, constant)))
        case 0, [(count, 1)] if count.type == index:
            bases.append((base, count))
        case 0, [(count, stride)] if count.type == index and 0 < stride < 1 << (index.width - 1):
            factors = count, IntegerConstant(index, stride)
            bases.append((base, Expression("mul", index, factors, _NO_SIGNED_WRAP)))
    return bases

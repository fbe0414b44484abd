"""Folding addresses, comparisons of them, and loads from constant tables.

All three see an address as a *base* plus a constant number of bytes. Only a dialect can tell what
a global holds, or whether it can be null, so an instruction in no function gets fewer answers.
"""

from typing import NamedTuple

from looppm.fold import integers
from looppm.fold.lanes import common_lane, member_of
from looppm.fold.subject import Subject
from looppm.ir import (
    Constant,
    ConstantExpression,
    GlobalVariable,
    Instruction,
    IntegerConstant,
    IntegerType,
    NullConstant,
    PointerType,
    Poison,
    Type,
    Undef,
    Value,
)
from looppm.ir.constants import zero_of
from looppm.ir.layout import DataLayout
from looppm.ir.types import member_count

_LONGEST_WALK = 32


class _Address(NamedTuple):
    base: Value
    offset: int
    is_in_bounds: bool
    """Whether every step from the base promises to stay inside its object."""


def _split(pointer: Value, layout: DataLayout) -> _Address:
    offset, is_in_bounds = 0, True
    for _ in range(_LONGEST_WALK):
        if not isinstance(pointer, Instruction | ConstantExpression):
            break
        if (step := layout.constant_offset(pointer)) is None:
            break
        offset, is_in_bounds = offset + step, is_in_bounds and "inbounds" in pointer.flags
        pointer = pointer.operands[0]
    return _Address(pointer, offset, is_in_bounds)


def fold_address(subject: Subject) -> Value | None:
    """What a getelementptr yields: its own pointer if it does not move, or a constant address."""
    pointer, *indices = subject.operands
    if Poison in map(type, subject.operands):
        return Poison(subject.type)
    if all(map(_may_be_zero, indices)) and pointer.type == subject.type:
        return pointer
    function, element_type = subject.function, subject.instruction.element_type
    if not isinstance(pointer, Constant) or function is None or element_type is None:
        return None
    layout = function.dialect.layout
    step = layout.offset_of(element_type, indices)
    base, offset, is_in_bounds = _split(pointer, layout)
    if step is None or step.scaled or not isinstance(base, Constant) or base.type != subject.type:
        return None
    # One step from the base, so that a chain of steps does not become a deeply nested constant.
    is_in_bounds = is_in_bounds and "inbounds" in subject.flags
    return function.dialect.pointers.constant_address(base, offset + step.constant, is_in_bounds)


def _may_be_zero(index: Value) -> bool:
    lane = common_lane(index)
    return isinstance(lane, Undef) or (isinstance(lane, IntegerConstant) and lane.value == 0)


def compare_addresses(subject: Subject) -> bool | None:
    """The answer of an `icmp` of two pointers, if it is certain."""
    function, predicate, type = subject.function, subject.predicate, subject.operands[0].type
    if function is None or not isinstance(type, PointerType) or predicate[0] == "s":
        return None
    layout = function.dialect.layout
    left, right = (_split(operand, layout) for operand in subject.operands)
    is_equality, width = predicate in ("eq", "ne"), layout.index_width(type)
    if left.base == right.base and width:
        if not is_equality and not (left.is_in_bounds and right.is_in_bounds):
            return None
        # No object wraps around the address space, but an offset may be negative.
        offsets = (IntegerConstant(IntegerType(width), each.offset) for each in (left, right))
        return integers.COMPARISONS[predicate.replace("u", "s")](*offsets)
    for address, other in ((left, subject.operands[1]), (right, subject.operands[0])):
        is_null_test = is_equality and isinstance(other, NullConstant) and address.is_in_bounds
        if is_null_test and function.dialect.pointers.is_never_null(address.base, function):
            return predicate == "ne"
    return None


def fold_load(subject: Subject) -> Constant | None:
    """What a load reads from a global that never changes."""
    (pointer,), function = subject.operands, subject.function
    if not isinstance(pointer, Constant) or function is None or subject.flags:
        return None
    layout = function.dialect.layout
    base, offset, _ = _split(pointer, layout)
    if not isinstance(base, GlobalVariable):
        return None
    return _read(function.dialect.pointers.fixed_contents(base), offset, subject.type, layout)


def _read(
    contents: Constant | None, offset: int, type: Type, layout: DataLayout
) -> Constant | None:
    """The member of `contents` that starts at `offset` and has `type`."""
    size = layout.stored_size(type)
    while contents is not None and size:
        if not 0 <= offset <= (layout.stored_size(contents.type) or 0) - size:
            return None
        if contents.type == type:
            return contents
        if isinstance(contents, NullConstant) and member_count(contents.type):
            return zero_of(type)
        index = layout.member_index_at(contents.type, offset)
        if (start := layout.member_offset(contents.type, index)) is None:
            return None
        contents, offset = member_of(contents, index), offset - start
    return None

"""Addresses as paths, for an IR whose pointers select members and are no numbers.

    %row = OpAccessChain %table %i
    %cell = OpAccessChain %row %uint_2          is      %table, then %i, then 2

An access through an index that is out of bounds is undefined. So two paths from one base are apart
as soon as they differ at any one step, whatever the other steps are.
"""

from collections.abc import Callable
from typing import NamedTuple

from looppm.analyses.memory.addresses import is_selection, range_of
from looppm.ir import ArrayType, Instruction, IntegerConstant, IntegerType, PointerType, Value
from looppm.ir.types import VectorType, member_type

_MOST_STEPS = 16


class Path(NamedTuple):
    """The member of what `base` points to that `indices` lead to."""

    base: Value
    indices: tuple[Value, ...]


def path_of(pointer: Value) -> Path:
    """`pointer` as a path, which is empty if it selects nothing."""
    indices: tuple[Value, ...] = ()
    for _ in range(_MOST_STEPS):
        if not isinstance(pointer, Instruction) or not is_selection(pointer):
            break
        indices = pointer.operands[1:] + indices
        pointer = pointer.operands[0]
    return Path(pointer, indices)


def are_apart(first: Path, second: Path, is_same: Callable[[Value], bool]) -> bool:
    """Whether they share no memory. A value cancels only if it `is_same` in both."""
    if first.base != second.base or not is_same(first.base):
        return False
    steps = zip(first.indices, second.indices, strict=False)
    return any(_differ(one, other, is_same) for one, other in steps)


def start_alike(first: Path, second: Path, is_same: Callable[[Value], bool]) -> bool:
    """Whether their first steps are certain to select the same member."""
    return first.indices[:1] == second.indices[:1] and all(map(is_same, first.indices[:1]))


def is_in_bounds(path: Path) -> bool:
    """Whether each index is certain to select a member that exists."""
    type = path.base.type.pointee if isinstance(path.base.type, PointerType) else None
    for index in path.indices:
        if type is None or not isinstance(index.type, IntegerType):
            return False
        least, most = range_of(index)
        if least < 0 or (isinstance(type, ArrayType | VectorType) and most >= type.count):
            return False
        type = member_type(type, least)
    return type is not None


def _differ(one: Value, other: Value, is_same: Callable[[Value], bool]) -> bool:
    if not isinstance(one.type, IntegerType) or not isinstance(other.type, IntegerType):
        return False
    (least, most), (other_least, other_most) = range_of(one), range_of(other)
    if most < other_least or other_most < least:
        return True
    (term, addend), (other_term, other_addend) = _as_sum(one), _as_sum(other)
    is_shifted = (addend - other_addend) % (1 << one.type.width) != 0
    return is_shifted and term == other_term and is_same(term)


def _as_sum(index: Value) -> tuple[Value, int]:
    match index:
        case (
            Instruction(opcode="add", operands=[term, IntegerConstant(value=addend)])
            | Instruction(opcode="add", operands=[IntegerConstant(value=addend), term])
        ):
            return term, addend
        case Instruction(opcode="sub", operands=[term, IntegerConstant(value=subtrahend)]):
            return term, -subtrahend
    return index, 0

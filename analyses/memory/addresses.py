"""Addresses as sums: a base pointer, a constant, and some integers times their strides.

    %j = add nsw i32 %i, 1
    %p = getelementptr inbounds {i32, i32}, ptr %a, i32 %j, i32 1     is     %a + 12 + 8 * %i

Two addresses with one base can be subtracted. What remains often shows that they are apart: it is
a constant, or lies in a range, or always leaves the same remainder.

Every walk here has a fixed limit, so a question takes constant time, and ends even in unreachable
code, where an instruction may be its own operand.
"""

from collections.abc import Callable
from math import gcd
from typing import NamedTuple

from looppm.ir import ConstantExpression, Instruction, IntegerConstant, IntegerType, Value
from looppm.ir.layout import DataLayout, Offset
from looppm.ir.types import PointerType

_MOST_STEPS = 8
_MOST_SOURCES = 48
_Operation = Instruction | ConstantExpression

DERIVATIONS = frozenset({"getelementptr", "bitcast", "addrspacecast", "phi", "select"})
"""The operations that yield a pointer into the same object as one of their operands."""


class Term(NamedTuple):
    """The number that the bits of `value` stand for."""

    value: Value
    is_signed: bool = True


class Address(NamedTuple):
    """`base`, plus `constant`, plus each term times its stride."""

    base: Value
    constant: int
    strides: dict[Term, int]
    """For each term, the bytes that one unit of it adds."""
    may_wrap: bool
    """The sum is right only modulo the size of the address space."""


def underlying_objects(pointer: Value) -> tuple[Value, ...]:
    """The pointers that `pointer` may be derived from, in this iteration or an earlier one.

    If there are too many to follow, the answer is `pointer` itself.
    """
    objects, pending, seen = [], [pointer], {pointer}
    for current in pending:
        if not is_derived(current):
            objects.append(current)
            continue
        assert isinstance(current, _Operation)
        if len(seen) + len(current.operands) > _MOST_SOURCES:
            return (pointer,)
        for source in current.operands:
            if isinstance(source.type, PointerType) and source not in seen:
                seen.add(source)
                pending.append(source)
    return tuple(objects) or (pointer,)


def is_derived(pointer: Value) -> bool:
    """Whether `pointer` is one of the `DERIVATIONS` of other pointers."""
    return (
        isinstance(pointer, _Operation)
        and (pointer.opcode in DERIVATIONS or is_selection(pointer))
        and any(isinstance(source.type, PointerType) for source in pointer.operands[:2])
    )


def is_selection(pointer: Value) -> bool:
    """Whether `pointer` is one of its dialect's own ways to name a member: see `paths`."""
    if not isinstance(pointer, Instruction) or pointer.parent is None:
        return False
    return pointer.opcode in pointer.block.function.dialect.pointers.selections


def step_back(pointer: Value, layout: DataLayout) -> tuple[Value, Offset] | None:
    """The pointer that `pointer` is computed from, and how far apart the two are."""
    if not isinstance(pointer, _Operation) or not is_derived(pointer):
        return None
    if pointer.opcode == "bitcast":
        return pointer.operands[0], Offset(0, ())
    if pointer.opcode != "getelementptr" or pointer.element_type is None:
        return None
    offset = layout.offset_of(pointer.element_type, pointer.operands[1:])
    return offset and (pointer.operands[0], offset)


def decompose(pointer: Value, layout: DataLayout) -> Address:
    """`pointer` as a sum. The walk stops at phis, so all its parts are of the same iteration."""
    width = layout.width_of(pointer.type)
    constant, may_wrap = 0, False
    strides: dict[Term, int] = {}
    for _ in range(_MOST_STEPS):
        if width is None or (step := step_back(pointer, layout)) is None:
            break
        assert isinstance(pointer, _Operation)
        is_cast = pointer.opcode == "bitcast"
        may_wrap |= not is_cast and pointer.flags.isdisjoint(("inbounds", "nusw"))
        pointer, offset = step
        constant += offset.constant
        for index, stride in offset.scaled:
            linear = _linearize(index, width)
            strides[linear.term] = strides.get(linear.term, 0) + linear.factor * stride
            constant += linear.addend * stride
            may_wrap |= linear.may_wrap
    return Address(pointer, constant, strides, may_wrap)


class _Linear(NamedTuple):
    term: Term
    factor: int
    addend: int
    may_wrap: bool


def _linearize(index: Value, address_width: int) -> _Linear:
    """`index` as `factor * term + addend`."""
    is_signed, factor, addend, may_wrap = True, 1, 0, False
    for _ in range(_MOST_STEPS):
        match index:
            case Instruction(opcode="sext", operands=[narrow]) if is_signed:
                index = narrow
            case Instruction(opcode="zext", operands=[narrow], flags=flags):
                index, is_signed = narrow, "nneg" in flags
            case Instruction(operands=[left, IntegerConstant() as right]) if step := _as_linear(
                index, right.signed if is_signed else right.value
            ):
                if index.flags.isdisjoint(("nsw" if is_signed else "nuw", "disjoint")):
                    # Wrapping is harmless only if addresses wrap at the same point.
                    if right.type.width < address_width:
                        break
                    may_wrap = True
                index, factor, addend = left, factor * step[0], addend + factor * step[1]
            case _:
                break
    return _Linear(Term(index, is_signed), factor, addend, may_wrap)


def _as_linear(operation: Instruction, constant: int) -> tuple[int, int] | None:
    """What an `operation` with `constant` multiplies its left operand by, and what it adds."""
    if operation.opcode == "add" or (operation.opcode == "or" and "disjoint" in operation.flags):
        return 1, constant
    if operation.opcode == "shl":
        return (1 << constant, 0) if 0 <= constant < 64 else None
    return {"sub": (1, -constant), "mul": (constant, 0)}.get(operation.opcode)


class Distance(NamedTuple):
    """What is known about the difference of two addresses."""

    least: int
    most: int
    remainder: int
    modulus: int
    """Each possible difference leaves `remainder` when divided by this, unless it is zero."""


def distance(
    first: Address, second: Address, width: int, is_same: Callable[[Value], bool]
) -> Distance:
    """`first` minus `second`, which have one base. A term cancels only if it `is_same` in both."""
    strides = dict(first.strides)
    unmatched = []
    for term, stride in second.strides.items():
        if is_same(term.value):
            strides[term] = strides.get(term, 0) - stride
        else:
            unmatched.append((term, -stride))
    least = most = constant = first.constant - second.constant
    modulus = 0
    for term, stride in (*strides.items(), *unmatched):
        low, high = sorted(stride * bound for bound in range_of(*term))
        least, most, modulus = least + low, most + high, gcd(modulus, stride)
    half = 1 << (width - 1)
    if (first.may_wrap or second.may_wrap) and not -half <= least <= most < half:
        least, most, modulus = -half, half - 1, gcd(modulus, 2 * half)
    return Distance(least, most, constant % modulus if modulus else 0, modulus)


def range_of(value: Value, is_signed: bool = True) -> tuple[int, int]:
    """The least and the greatest number that an integer can be, by its definition alone."""
    assert isinstance(value.type, IntegerType)
    half = 1 << (value.type.width - 1)
    least, most = _signed_bounds(value, half)
    return (least, most) if is_signed or least >= 0 else (0, 2 * half - 1)


def _signed_bounds(value: Value, half: int) -> tuple[int, int]:
    match value:
        case IntegerConstant():
            return value.signed, value.signed
        case Instruction(opcode="sext" | "zext", operands=[narrow]):
            return range_of(narrow, is_signed=value.opcode == "sext")
        case Instruction(opcode="and" | "urem", operands=[_, IntegerConstant(signed=limit)]) if (
            limit > 0
        ):
            return 0, limit - 1 if value.opcode == "urem" else limit
        case Instruction(opcode="phi", operands=[one, other]):
            for start, following in ((one, other), (other, one)):
                if isinstance(start, IntegerConstant) and _counts_up(value, following):
                    return start.signed, half - 1
    return -half, half - 1


def _counts_up(phi: Value, following: Value) -> bool:
    match following:
        case Instruction(opcode="add", operands=[left, IntegerConstant(signed=step)]):
            return left is phi and step >= 0 and "nsw" in following.flags
    return False

"""Constant evaluation: the result of an operation whose operands are all constants.

A vector is evaluated lane by lane, and a lane with a poison operand is poison. `undef` is left to
the rules, which choose a convenient value for it. As in LLVM, flags play no part: where `add nsw`
overflows it is poison, and the wrapped sum refines that.
"""

from collections.abc import Callable, Sequence
from typing import Any

from looppm.fold import addresses, floats, integers, members
from looppm.fold.lanes import assemble, members_of
from looppm.fold.subject import Subject, ask
from looppm.ir import (
    BOOLEAN,
    Constant,
    FloatConstant,
    FloatType,
    Instruction,
    IntegerConstant,
    IntegerType,
    NullConstant,
    PointerType,
    Poison,
    Type,
    Value,
    VectorType,
    opcodes,
)
from looppm.ir.constants import zero_of
from looppm.ir.poison import is_well_defined
from looppm.ir.types import member_count

_TAKE_TWO_ARGUMENTS = frozenset({"abs", "ctlz", "cttz", "atan2", "pow", "minimumnum", "maximumnum"})

_OneLane = Callable[[Subject, Any, Sequence[Any]], Constant | None]
"""From the subject, the type of a lane of its result, and one lane of each operand."""


def evaluate(instruction: Instruction, constants: Sequence[Constant]) -> Constant | None:
    """What `instruction` yields if its operands are `constants`, or None if that is unknown."""
    result = ask(evaluate_subject, instruction, constants)
    return result if isinstance(result, Constant) else None


def evaluate_subject(subject: Subject) -> Constant | None:
    """The result of a subject whose operands are constants."""
    if one_lane := _LANE_BY_LANE.get(subject.opcode):
        return _map_lanes(one_lane, subject, subject.operands)
    whole = _AS_A_WHOLE.get(subject.opcode)
    result = whole(subject) if whole else None
    return result if isinstance(result, Constant) and result.type == subject.type else None


def map_integers(entry: Callable[..., int | None], subject: Subject) -> Constant | None:
    """Apply a function like those of `integers` to each lane of the operands."""
    return _map_lanes(lambda _, *lane: _with_integers(entry, *lane), subject, subject.operands)


def map_floats(entry: Callable[..., float | None], subject: Subject) -> Constant | None:
    """Apply a function like those of `floats` to each lane of the operands."""
    return _map_lanes(lambda *lane: _with_floats(entry, *lane), subject, subject.operands)


def _map_lanes(one_lane: _OneLane, subject: Subject, operands: Sequence[Value]) -> Constant | None:
    type = subject.type
    if not isinstance(type, VectorType):
        return _lane(one_lane, subject, operands)
    columns: list[Sequence[Value]] = []
    for operand in operands:
        is_vector = isinstance(operand.type, VectorType)
        column = members_of(operand) if is_vector else [operand] * type.count
        if column is None or type.is_scalable:
            return None
        columns.append(column)
    lanes = [lane for row in zip(*columns, strict=True) if (lane := _lane(one_lane, subject, row))]
    return assemble(type, lanes) if len(lanes) == type.count else None


def _lane(one_lane: _OneLane, subject: Subject, operands: Sequence[Value]) -> Constant | None:
    # A select does not look at the arm that it rejects.
    read = operands[:1] if subject.opcode == "select" else operands
    if any(isinstance(operand, Poison) for operand in read):
        return Poison(subject.type.scalar)
    return one_lane(subject, subject.type.scalar, operands)


# Integers


def _with_integers(
    entry: Callable[..., int | None], type: Type, operands: Sequence[Value]
) -> Constant | None:
    if not isinstance(type, IntegerType):
        return None
    if not all(isinstance(operand, IntegerConstant) for operand in operands):
        return None
    result = entry(*operands)
    return Poison(type) if result is None else IntegerConstant(type, result)


def _integer_operation(subject: Subject, type: Type, operands: Sequence[Value]) -> Constant | None:
    return _with_integers(integers.OPERATIONS[subject.opcode], type, operands)


def _integer_comparison(subject: Subject, type: Type, operands: Sequence[Value]) -> Constant | None:
    return _with_integers(integers.COMPARISONS[subject.predicate], type, operands)


def _select(subject: Subject, type: Type, operands: Sequence[Constant]) -> Constant | None:
    condition, if_true, if_false = operands
    if not isinstance(condition, IntegerConstant):
        return None
    return if_true if condition.value else if_false


def _null_cast(subject: Subject, type: Type, operands: Sequence[Constant]) -> Constant | None:
    return zero_of(type) if operands[0] == zero_of(operands[0].type) else None


# Floating point


def _is_dependable(constant: Value, subject: Subject) -> bool:
    """Whether `constant` is a number that the machine treats as IEEE 754 says."""
    if not isinstance(constant, FloatConstant) or not floats.is_supported(constant.type):
        return False
    if not floats.is_subnormal(constant):
        return True
    function = subject.function
    return function is not None and function.dialect.keeps_subnormals(function)


def _numbers(subject: Subject, operands: Sequence[Any]) -> list[float] | None:
    if not all(_is_dependable(operand, subject) for operand in operands):
        return None
    return [operand.value for operand in operands]


def _with_floats(
    entry: Callable[..., float | None], subject: Subject, type: Type, operands: Sequence[Value]
) -> Constant | None:
    numbers = _numbers(subject, operands)
    if numbers is None or not floats.is_supported(type) or (number := entry(*numbers)) is None:
        return None
    result = floats.from_number(type, number)
    return result if _is_dependable(result, subject) else None


def _float_operation(subject: Subject, type: Type, operands: Sequence[Value]) -> Constant | None:
    return _with_floats(floats.OPERATIONS[subject.opcode], subject, type, operands)


def _float_comparison(
    subject: Subject, type: IntegerType, operands: Sequence[Value]
) -> Constant | None:
    numbers = _numbers(subject, operands)
    return IntegerConstant(type, floats.compare(subject.predicate, *numbers)) if numbers else None


def _negation(subject: Subject, type: Type, operands: Sequence[Value]) -> Constant | None:
    if not isinstance(operands[0], FloatConstant) or not floats.is_supported(type):
        return None
    return FloatConstant(type, bits=operands[0].bits ^ 1 << (type.width - 1))


def _to_float(subject: Subject, type: Type, operands: Sequence[Value]) -> Constant | None:
    (integer,) = operands
    if not isinstance(integer, IntegerConstant) or not floats.is_supported(type):
        return None
    is_signed = subject.opcode == "sitofp"
    return floats.from_number(type, integer.signed if is_signed else integer.value)


def _to_integer(subject: Subject, type: IntegerType, operands: Sequence[Value]) -> Constant | None:
    numbers = _numbers(subject, operands)
    if numbers is None:
        return None
    bits = floats.to_integer(numbers[0], type.width, is_signed=subject.opcode == "fptosi")
    return Poison(type) if bits is None else IntegerConstant(type, bits)


# Operations that do not work lane by lane


def _call(subject: Subject) -> Constant | None:
    function, (callee, *arguments) = subject.function, subject.operands
    if function is None or callee is not subject.instruction.operands[0]:
        return None
    name = function.dialect.function_computed_by(subject.instruction)
    # A module may declare an intrinsic with any signature.
    second = BOOLEAN if name in integers.FUNCTIONS else subject.type
    expected = [subject.type, second] if name in _TAKE_TWO_ARGUMENTS else [subject.type]
    if [argument.type for argument in arguments] != expected:
        return None
    subject = subject._replace(operands=tuple(arguments))
    if name in integers.FUNCTIONS:
        return map_integers(integers.FUNCTIONS[name], subject)
    return map_floats(floats.FUNCTIONS[name], subject) if name in floats.FUNCTIONS else None


def _bitcast(subject: Subject) -> Constant | None:
    """Lay the operand's lanes side by side, and cut the bits into the lanes of the result."""
    (source,), type, function = subject.operands, subject.type, subject.function
    if isinstance(source, NullConstant) and isinstance(type.scalar, PointerType):
        return zero_of(type)
    lanes = members_of(source) if isinstance(source.type, VectorType) else [source]
    count = member_count(type) if isinstance(type, VectorType) else 1
    is_big_endian = None if function is None else function.dialect.layout.is_big_endian
    if not lanes or not count or (is_big_endian is None and len(lanes) != count):
        return None
    order = -1 if is_big_endian else 1
    bits, scalar = _joined_bits(lanes[::order]), type.scalar
    if bits is None or not (isinstance(scalar, IntegerType) or floats.is_supported(scalar)):
        return None
    results = [_from_bits(scalar, bits >> (index * scalar.width)) for index in range(count)]
    return assemble(type, results[::order]) if isinstance(type, VectorType) else results[0]


def _joined_bits(lanes: Sequence[Value]) -> int | None:
    """The bits of `lanes`, the first at the low end."""
    bits = 0
    for lane in reversed(lanes):
        if isinstance(lane, IntegerConstant):
            bits = bits << lane.type.width | lane.value
        elif isinstance(lane, FloatConstant) and floats.is_supported(lane.type):
            bits = bits << lane.type.width | lane.bits
        else:
            return None
    return bits


def _from_bits(type: IntegerType | FloatType, bits: int) -> Constant:
    bits &= (1 << type.width) - 1
    if isinstance(type, FloatType):
        return FloatConstant(type, bits=bits)
    return IntegerConstant(type, bits)


def _frozen(subject: Subject) -> Value | None:
    (constant,) = subject.operands
    parts: Sequence[Value] | None = members_of(constant)
    return constant if all(map(is_well_defined, parts or [constant])) else None


_LANE_BY_LANE: dict[str, _OneLane] = {
    **dict.fromkeys(integers.OPERATIONS, _integer_operation),
    **dict.fromkeys(floats.OPERATIONS, _float_operation),
    **dict.fromkeys(("sitofp", "uitofp"), _to_float),
    **dict.fromkeys(("fptosi", "fptoui"), _to_integer),
    **dict.fromkeys(("ptrtoint", "inttoptr"), _null_cast),
    "icmp": _integer_comparison,
    "fcmp": _float_comparison,
    "fneg": _negation,
    "select": _select,
}

_AS_A_WHOLE: dict[str, Callable[[Subject], Value | None]] = {
    **dict.fromkeys(opcodes.MEMBER_ACCESSES, members.fold_access),
    "bitcast": _bitcast,
    "call": _call,
    "freeze": _frozen,
    "getelementptr": addresses.fold_address,
    "load": addresses.fold_load,
}

"""The two-way table between SPIR-V's computations and the neutral ones of `looppm.ir.opcodes`.

A neutral operation wants operands of one type, while SPIR-V lets signed and unsigned mix. A
constant is simply read as one of the other type, so `i++` on a `uint` is an ordinary "add". With
any other mixture, or with types that are wrong, an instruction keeps its SPIR-V name.
"""

from collections.abc import Sequence
from typing import NamedTuple

from looppm import ir
from looppm.fold.lanes import assemble, members_of
from looppm.fold.literals import constant_named, names_of
from looppm.ir import opcodes
from looppm.ir.types import with_scalar
from looppm.spirv.grammar import GLSL

BOOLEAN, INTEGER, FLOAT = "boolean", "integer", "float"


class Meaning(NamedTuple):
    """A neutral operation, on operands of one family of types."""

    family: str
    opcode: str
    predicate: str = ""


_ORDERS = {"LessThan": "lt", "LessThanEqual": "le", "GreaterThan": "gt", "GreaterThanEqual": "ge"}
_RELATIONS = {"Equal": "eq", "NotEqual": "ne", **_ORDERS}

MEANINGS = {
    "OpIAdd": Meaning(INTEGER, "add"),
    "OpISub": Meaning(INTEGER, "sub"),
    "OpIMul": Meaning(INTEGER, "mul"),
    "OpSDiv": Meaning(INTEGER, "sdiv"),
    "OpUDiv": Meaning(INTEGER, "udiv"),
    "OpSRem": Meaning(INTEGER, "srem"),
    "OpUMod": Meaning(INTEGER, "urem"),
    "OpBitwiseAnd": Meaning(INTEGER, "and"),
    "OpBitwiseOr": Meaning(INTEGER, "or"),
    "OpBitwiseXor": Meaning(INTEGER, "xor"),
    "OpShiftLeftLogical": Meaning(INTEGER, "shl"),
    "OpShiftRightLogical": Meaning(INTEGER, "lshr"),
    "OpShiftRightArithmetic": Meaning(INTEGER, "ashr"),
    **{
        f"{GLSL}.{name}": Meaning(INTEGER, name.lower())
        for name in ("SMin", "SMax", "UMin", "UMax")
    },
    "OpIEqual": Meaning(INTEGER, "icmp", "eq"),
    "OpINotEqual": Meaning(INTEGER, "icmp", "ne"),
    **{f"OpS{name}": Meaning(INTEGER, "icmp", f"s{order}") for name, order in _ORDERS.items()},
    **{f"OpU{name}": Meaning(INTEGER, "icmp", f"u{order}") for name, order in _ORDERS.items()},
    "OpLogicalAnd": Meaning(BOOLEAN, "and"),
    "OpLogicalOr": Meaning(BOOLEAN, "or"),
    "OpLogicalEqual": Meaning(BOOLEAN, "icmp", "eq"),
    "OpLogicalNotEqual": Meaning(BOOLEAN, "icmp", "ne"),
    "OpFAdd": Meaning(FLOAT, "fadd"),
    "OpFSub": Meaning(FLOAT, "fsub"),
    "OpFMul": Meaning(FLOAT, "fmul"),
    "OpFDiv": Meaning(FLOAT, "fdiv"),
    "OpFRem": Meaning(FLOAT, "frem"),
    "OpFNegate": Meaning(FLOAT, "fneg"),
    **{f"OpFOrd{name}": Meaning(FLOAT, "fcmp", f"o{each}") for name, each in _RELATIONS.items()},
    **{f"OpFUnord{name}": Meaning(FLOAT, "fcmp", f"u{each}") for name, each in _RELATIONS.items()},
}
NAMES = {meaning: name for name, meaning in MEANINGS.items()}


class Shorthand(NamedTuple):
    """An instruction with one operand that is a neutral operation with a constant."""

    meaning: Meaning
    constant: str
    position: int


SHORTHANDS = {
    "OpSNegate": Shorthand(Meaning(INTEGER, "sub"), "0", 0),
    "OpNot": Shorthand(Meaning(INTEGER, "xor"), "-1", 1),
    "OpLogicalNot": Shorthand(Meaning(BOOLEAN, "xor"), "true", 1),
}


class Conversion(NamedTuple):
    """The families that an instruction converts between, and its neutral opcodes."""

    source: str
    target: str
    widening: str
    narrowing: str = ""
    """The opcode for a result with fewer bits, if that has its own."""


CONVERSIONS = {
    "OpSConvert": Conversion(INTEGER, INTEGER, "sext", "trunc"),
    "OpUConvert": Conversion(INTEGER, INTEGER, "zext", "trunc"),
    "OpFConvert": Conversion(FLOAT, FLOAT, "fpext", "fptrunc"),
    "OpConvertFToS": Conversion(FLOAT, INTEGER, "fptosi"),
    "OpConvertFToU": Conversion(FLOAT, INTEGER, "fptoui"),
    "OpConvertSToF": Conversion(INTEGER, FLOAT, "sitofp"),
    "OpConvertUToF": Conversion(INTEGER, FLOAT, "uitofp"),
}


class Operation(NamedTuple):
    """A neutral opcode with its operands."""

    opcode: str
    operands: Sequence[ir.Value]
    predicate: str = ""


def family_of(type: ir.Type) -> str:
    """What a scalar, or each lane of a vector, is; "" for any other type."""
    scalar = type.scalar
    if isinstance(scalar, ir.IntegerType):
        return BOOLEAN if scalar.width == 1 else INTEGER
    return FLOAT if isinstance(scalar, ir.FloatType) else ""


def width_of(type: ir.Type) -> int:
    """The bits in a scalar, or in each lane of a vector; 0 for any other type."""
    scalar = type.scalar
    return scalar.width if isinstance(scalar, ir.IntegerType | ir.FloatType) else 0


def neutral(name: str, type: ir.Type, operands: Sequence[ir.Value]) -> Operation | None:
    """What the computation `name` means on these types, if a neutral operation means the same."""
    if name in MEANINGS:
        return _arithmetic(MEANINGS[name], type, operands)
    if name in SHORTHANDS:
        meaning, constant, position = SHORTHANDS[name]
        if (implied := constant_named(constant, type)) is None:
            return None
        return _arithmetic(meaning, type, [*operands[:position], implied, *operands[position:]])
    if name in CONVERSIONS:
        return _conversion(CONVERSIONS[name], type, operands[0])
    if name == "OpBitcast":
        is_numeric = {family_of(type), family_of(operands[0].type)} <= {INTEGER, FLOAT}
        is_same_size = _bit_count(type) == _bit_count(operands[0].type)
        return Operation("bitcast", operands) if is_numeric and is_same_size else None
    if name == "OpSelect" and operands[0].type in (ir.BOOLEAN, with_scalar(type, ir.BOOLEAN)):
        is_uniform = operands[1].type == operands[2].type == type
        return Operation("select", operands) if is_uniform else None
    return None


def shorthand_for(meaning: Meaning, operands: Sequence[ir.Value]) -> str | None:
    """The instruction with one operand that computes the same, if there is one."""
    for name, (own, constant, position) in SHORTHANDS.items():
        if own == meaning and constant in names_of(operands[position]):
            return name
    return None


def _arithmetic(meaning: Meaning, type: ir.Type, operands: Sequence[ir.Value]) -> Operation | None:
    common = type
    if meaning.opcode in opcodes.COMPARISONS:
        left, right = operands
        common = right.type if _retyped(right, left.type) is None else left.type
        if type != with_scalar(common, ir.BOOLEAN):
            return None
    alike = [value for each in operands if (value := _retyped(each, common)) is not None]
    if family_of(common) != meaning.family or len(alike) < len(operands):
        return None
    return Operation(meaning.opcode, alike, meaning.predicate)


def _retyped(value: ir.Value, type: ir.Type) -> ir.Value | None:
    """`value` if it has `type`, or its bits in `type` if it is a constant of the other sign."""
    if value.type == type:
        return value
    scalar = type.scalar
    is_alike = family_of(value.type) == INTEGER and width_of(value.type) == width_of(type)
    if not (is_alike and isinstance(scalar, ir.IntegerType)):
        return None
    lanes = [value] if isinstance(value, ir.IntegerConstant) else members_of(value) or ()
    numbers = [each.value for each in lanes if isinstance(each, ir.IntegerConstant)]
    if not numbers or len(numbers) < len(lanes) or with_scalar(value.type, scalar) != type:
        return None
    constants = [ir.IntegerConstant(scalar, number) for number in numbers]
    return constants[0] if type == scalar else assemble(type, constants)


def _conversion(conversion: Conversion, type: ir.Type, operand: ir.Value) -> Operation | None:
    source, target, widening, narrowing = conversion
    is_same_shape = with_scalar(operand.type, type.scalar) == type
    if not is_same_shape or (family_of(operand.type), family_of(type)) != (source, target):
        return None
    growth = width_of(type) - width_of(operand.type)
    if narrowing and growth <= 0:
        return Operation(narrowing, [operand]) if growth else None
    return Operation(widening, [operand])


def _bit_count(type: ir.Type) -> int:
    return width_of(type) * (type.count if isinstance(type, ir.VectorType) else 1)

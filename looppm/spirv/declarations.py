"""Types and constants: from their declarations to the SSA core, and back.

SPIR-V                           SSA core
-------------------------------  ---------------------------------------------------------------
OpTypeBool, OpTypeInt            `BOOLEAN`, `IntegerType(width, is_signed)`
OpTypeMatrix                     `ArrayType(column, count, MATRIX)`
OpTypeArray, OpTypeRuntimeArray  `ArrayType`, whose count is 0 if it is not known yet
OpTypePointer                    `PointerType(storage class, pointee)`
OpTypeStruct                     `NamedStructType`
any other type                   `OpaqueType("%id")`
OpConstantNull                   zero if it is a scalar, otherwise `NullConstant`
OpUndef                          `Undef`; `Poison` is written as that too
anything else with a result      `OpaqueConstant(type, id)`, as for a specialization constant

An array or pointer type that is decorated, or repeats an earlier one, has its id for a tag.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from looppm import ir
from looppm.ir.types import member_count
from looppm.spirv.grammar import ENUMERATIONS, number_of
from looppm.spirv.records import Operand, Record, id_operands

if TYPE_CHECKING:
    from looppm.spirv.ids import Ids

MATRIX = "matrix"
FUNCTION_STORAGE = number_of("StorageClass", "Function")

_FLOAT_NAMES = {16: "half", 32: "float", 64: "double"}


def opaque_type(id: int) -> ir.OpaqueType:
    """The type that `id` declares, if passes need no opinion on it."""
    return ir.OpaqueType(f"%{id}")


def read_type(record: Record, ids: Ids) -> ir.Type:
    """The type that `record` declares, unless that is a structure, which may contain itself."""
    parts = [ids.type(id) for id in record.ids[: None if record.opcode == "OpTypeFunction" else 1]]
    match record.opcode, record.values:
        case "OpTypeVoid" | "OpTypeBool", _:
            return ir.VOID if record.opcode == "OpTypeVoid" else ir.BOOLEAN
        case "OpTypeInt", (int(width), 0 | 1 as sign) if 1 < width <= 64:
            return ir.IntegerType(width, bool(sign))
        case "OpTypeFloat", (int(width),) if width in _FLOAT_NAMES:
            return ir.FloatType(_FLOAT_NAMES[width], width)
        case "OpTypeVector", (_, int(count)) if 1 < count <= 1024:
            return ir.VectorType(parts[0], count)
        case "OpTypeMatrix", (_, int(count)) if 1 < count <= 1024:
            return ir.ArrayType(parts[0], count, MATRIX)
        case "OpTypeFunction", _:
            return ir.FunctionType(parts[0], tuple(parts[1:]))
        case "OpTypeArray" | "OpTypeRuntimeArray" | "OpTypePointer", _:
            return _taggable_type(record, parts[0], ids)
    return opaque_type(record.id)


def _taggable_type(record: Record, part: ir.Type, ids: Ids) -> ir.Type:
    is_decorated = bool(ids.sections.decorations(record.id))
    if record.opcode == "OpTypePointer":
        storage = number_of("StorageClass", str(record.values[0]))
        is_tagged = is_decorated or ids.find(ir.PointerType(storage, part))
        return ir.PointerType(storage, part, record.id if is_tagged else None)
    length = ids.meaning(record.ids[-1])
    count = length.value if isinstance(length, ir.IntegerConstant) else 0
    is_tagged = is_decorated or not count or ids.find(ir.ArrayType(part, count))
    return ir.ArrayType(part, count, record.id if is_tagged else None)


def read_constant(record: Record, ids: Ids) -> ir.Constant:
    """The constant that `record` declares."""
    type = ids.type(record.type_id) if record.type_id else ir.VOID
    match record.opcode, type:
        case "OpConstantTrue" | "OpConstantFalse", ir.IntegerType(1):
            return ir.IntegerConstant(ir.BOOLEAN, record.opcode == "OpConstantTrue")
        case "OpConstant", ir.IntegerType() as integer:
            return ir.IntegerConstant(integer, record.number(0))
        case "OpConstant", ir.FloatType() as real:
            return ir.FloatConstant(real, bits=record.number(0) & ((1 << real.width) - 1))
        case "OpConstantNull", _:
            return ir.NullConstant(type)
        case "OpUndef", _:
            return ir.Undef(type)
        case "OpConstantComposite", _ if len(record.operands) == member_count(type):
            values = map(ids.value, record.ids)
            members = tuple(each for each in values if isinstance(each, ir.Constant))
            if len(members) == len(record.operands):
                return ir.AggregateConstant(type, members)
    return ir.OpaqueConstant(type, record.id)


def type_record(type: ir.Type, ids: Ids) -> Record:
    """A declaration of `type` that has no id yet. Its parts are declared first."""
    opcode, *operands = _type_parts(type)
    return Record(str(opcode), operands=tuple(_operand(each, ids) for each in operands))


def _type_parts(type: ir.Type) -> tuple[str | Operand | int | ir.Type | ir.Value, ...]:
    match type:
        case ir.IntegerType(width, is_signed) if width in (1, 8, 16, 32, 64):
            return ("OpTypeBool",) if width == 1 else ("OpTypeInt", width, int(is_signed))
        case ir.FloatType(name, width) if _FLOAT_NAMES.get(width) == name:
            return "OpTypeFloat", width
        case ir.VectorType(element, count, False):
            return "OpTypeVector", element, count
        case ir.ArrayType(element, count, tag) if count:
            length = ir.IntegerConstant(ir.IntegerType(32), count)
            is_matrix = tag == MATRIX
            return (
                ("OpTypeMatrix", element, count) if is_matrix else ("OpTypeArray", element, length)
            )
        case ir.PointerType(_, ir.Type() as pointee):
            return "OpTypePointer", storage_class(type), pointee
        case ir.StructType(fields) | ir.NamedStructType(body=ir.StructType(fields)):
            return "OpTypeStruct", *fields
        case ir.FunctionType(result, parameters):
            return "OpTypeFunction", result, *parameters
    # The encoder will say that there is no such instruction, but the module can still be printed.
    return ("OpTypeVoid",) if type == ir.VOID else (f"type {type}",)


def _operand(part: object, ids: Ids) -> Operand:
    if isinstance(part, ir.Type | ir.Value):
        return Operand("Id", ids.id_of(part))
    assert isinstance(part, Operand | int)
    return part if isinstance(part, Operand) else Operand("Integer", part)


def constant_record(constant: ir.Value, ids: Ids) -> Record:
    """A declaration of `constant` that has no id yet. Its parts are declared first."""
    record = Record(f"constant {type(constant).__name__}", ids.id_of(constant.type))
    match constant:
        case ir.IntegerConstant() if constant.type == ir.BOOLEAN:
            record.opcode = "OpConstantTrue" if constant.value else "OpConstantFalse"
        case ir.IntegerConstant() | ir.FloatConstant():
            record.opcode, record.operands = "OpConstant", (number_operand("Number", constant),)
        case ir.AggregateConstant():
            record.opcode = "OpConstantComposite"
            record.operands = id_operands(map(ids.id_of, constant.members))
        case ir.NullConstant() | ir.Undef():
            record.opcode = "OpUndef" if isinstance(constant, ir.Undef) else "OpConstantNull"
        case ir.GlobalVariable(type=ir.PointerType() as pointer):
            record.opcode, record.operands = "OpVariable", (storage_class(pointer),)
    return record


def number_operand(kind: str, constant: ir.IntegerConstant | ir.FloatConstant) -> Operand:
    """The words of a number. Those of a signed type are filled with its sign."""
    size = (constant.type.width + 31) // 32
    if isinstance(constant, ir.FloatConstant):
        return Operand(kind, constant.bits, size)
    value = constant.signed if constant.type.is_signed else constant.value
    return Operand(kind, value % (1 << 32 * size), size)


def storage_class(pointer: ir.PointerType) -> Operand:
    """The storage class of what `pointer` points to."""
    entry = ENUMERATIONS["StorageClass"].by_number.get(pointer.address_space)
    return Operand("StorageClass", entry.name if entry else pointer.address_space)


def capability_for(type: ir.Type) -> str | None:
    """The capability that declaring `type` takes, if any."""
    if isinstance(type, ir.IntegerType) and type.width in (8, 16, 64):
        return f"Int{type.width}"
    if isinstance(type, ir.FloatType) and type.width in (16, 64):
        return f"Float{type.width}"
    return None


def parts_of(type: ir.Type) -> list[ir.Type]:
    """`type`, and each type that its values are made of. A pointer has no parts."""
    parts, seen = [type], {type}
    for part in parts:
        members: tuple[ir.Type, ...] = ()
        if isinstance(part, ir.ArrayType | ir.VectorType):
            members = (part.element,)
        elif isinstance(part, ir.NamedStructType) and part.body:
            members = part.body.fields
        parts += [each for each in dict.fromkeys(members) if each not in seen]
        seen.update(members)
    return parts


def missing_capabilities(type: ir.Type, ids: Ids) -> list[str]:
    """What the module lacks to compute with the 8-bit and 16-bit numbers in `type`.

    Without that it can only load, store and convert them, and has no constant or phi of the type.
    """
    numbers = (each for each in parts_of(type) if isinstance(each, ir.IntegerType | ir.FloatType))
    needed = filter(None, (capability_for(each) for each in numbers if each.width in (8, 16)))
    return [each for each in needed if each not in ids.capabilities()]

"""The type that an operation yields, where LLVM's text leaves it to be worked out."""

from collections.abc import Sequence

from looppm.ir import BOOLEAN, ArrayType, IntegerConstant, StructType, Type, Value, VectorType
from looppm.ir.builder import address_type
from looppm.ir.types import member_type, with_scalar


def result_type(
    opcode: str, operands: Sequence[Value], element_type: Type | None = None
) -> Type | None:
    """What a computation other than a cast yields, or None if `operands` allow no answer."""
    first = operands[0].type
    match opcode:
        case "getelementptr":
            return element_type and address_type(element_type, operands[0], operands[1:])
        case "icmp" | "fcmp":
            return with_scalar(first, BOOLEAN)
        case "select" | "atomicrmw":
            return operands[1].type
        case "cmpxchg":
            return StructType((operands[1].type, BOOLEAN))
        case "extractvalue":
            return member_at(first, operands[1:])
        case "extractelement":
            return first.element if isinstance(first, VectorType) else None
        case "shufflevector":
            return with_scalar(operands[2].type, first.scalar)
    return first


def member_at(aggregate: Type, indices: Sequence[Value]) -> Type | None:
    """The type of the member that `extractvalue` or `insertvalue` reaches, if there is one."""
    type: Type | None = aggregate
    for index in indices:
        if type is None or isinstance(type, VectorType) or not isinstance(index, IntegerConstant):
            return None
        if isinstance(type, ArrayType) and index.value >= type.count:
            return None
        type = member_type(type, index.value)
    return type

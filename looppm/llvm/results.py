"""The type that an operation yields, where LLVM's text leaves it to be worked out."""

from collections.abc import Sequence

from looppm.ir import BOOLEAN, StructType, Type, Value, VectorType
from looppm.ir.builder import address_type, member_at
from looppm.ir.types import with_scalar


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

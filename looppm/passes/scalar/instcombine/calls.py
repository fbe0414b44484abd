"""Arithmetic with a test for overflow, of which the program wants only one half."""

from looppm.fold import Expression
from looppm.ir import Instruction, IntegerConstant

_CHECKED = {
    f"{sign}{opcode}.with.overflow": opcode for sign in "su" for opcode in ("add", "sub", "mul")
}


def without_overflow_test(member: Instruction) -> list[Expression]:
    """The plain operation that yields the same as this `extractvalue`, if there is one."""
    match member.opcode, member.operands:
        case "extractvalue", [Instruction(opcode="call") as call, IntegerConstant(value=index)]:
            name = call.block.function.dialect.function_computed_by(call)
        case _:
            return []
    if name not in _CHECKED:
        return []
    operands = call.operands[1:]
    if index == 0:
        return [Expression(_CHECKED[name], member.type, operands)] if call.has_one_use else []
    match name[:4], operands:
        case "usub", _:
            return [Expression("icmp", member.type, operands, predicate="ult")]
        case "uadd", [x, IntegerConstant(type=type, value=term)]:
            limit = IntegerConstant(type, ~term)
        case "umul", [x, IntegerConstant(type=type, value=factor)] if factor:
            limit = IntegerConstant(type, ((1 << type.width) - 1) // factor)
        case _:
            return []
    return [Expression("icmp", member.type, (x, limit), predicate="ugt")]

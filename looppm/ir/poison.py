"""Telling when a value is certainly neither poison nor undef.

Branching on such a value, or dividing by it, is undefined behavior. A pass that does so where the
program did not must first `freeze` the value, unless it is well defined already.
"""

from looppm.ir import opcodes
from looppm.ir.constants import FloatConstant, GlobalValue, IntegerConstant, NullConstant
from looppm.ir.instruction import Instruction
from looppm.ir.values import Argument, Value

_MOST_VALUES = 32
_TOTAL = (
    opcodes.INTEGER_ARITHMETIC - opcodes.SHIFTS
    | opcodes.FLOAT_ARITHMETIC
    | opcodes.COMPARISONS
    | {"trunc", "zext", "sext", "ptrtoint", "getelementptr", "select", "phi", "fneg"}
)
"""Without flags, these yield poison only if an operand is poison."""


def is_well_defined(value: Value) -> bool:
    """Whether `value` is computed from well-defined values by steps that cannot go wrong."""
    pending, seen = [value], {value}
    while pending:
        current = pending.pop()
        if _is_defined_by_itself(current):
            continue
        if not isinstance(current, Instruction) or len(seen) > _MOST_VALUES:
            return False
        if _may_create_poison(current):
            return False
        pending += [operand for operand in current.operands if operand not in seen]
        seen.update(current.operands)
    return True


def _is_defined_by_itself(value: Value) -> bool:
    if isinstance(value, Argument):
        return value.function.dialect.is_well_defined(value)
    if isinstance(value, Instruction):
        block = value.parent
        is_promised = block is not None and block.function.dialect.is_well_defined(value)
        return is_promised or value.opcode in ("freeze", "alloca")
    return isinstance(value, IntegerConstant | FloatConstant | NullConstant | GlobalValue)


def _may_create_poison(instruction: Instruction) -> bool:
    if not instruction.flags.isdisjoint(opcodes.POISON_FLAGS):
        return True
    if instruction.opcode in opcodes.SHIFTS:
        amount = instruction.operands[1]
        return not isinstance(amount, IntegerConstant) or amount.value >= amount.type.width
    # What was read from a call may carry attributes that promise a range.
    has_promises = instruction.opcode in opcodes.MINIMA_AND_MAXIMA and instruction.details
    return instruction.opcode not in _TOTAL or bool(has_promises)

"""When SPIR-V lets an instruction be folded.

Fast math is opt-out and all or nothing: in a shader, floats may be treated as real numbers unless
the module asks for float controls, or the instruction is `NoContraction`. Without that permission
even arithmetic on constants stays, because the rounding mode may not be ours.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from looppm import ir
from looppm.ir import opcodes
from looppm.spirv.declarations import missing_capabilities
from looppm.spirv.folding.forms import Form
from looppm.spirv.operations import FLOAT, family_of

if TYPE_CHECKING:
    from looppm.spirv.dialect import SPIRVDialect

_FLOAT_CONTROLS = frozenset(
    {"DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve", "FloatControls2"}
    | {"RoundingModeRTE", "RoundingModeRTZ"}
)
_ONLY_MOVE_BITS = opcodes.MEMBER_ACCESSES | {
    *("select", "bitcast", "phi", "load", "OpSelect", "OpBitcast")
}
# Drivers differ widely here: the first is a division in disguise, the second may round either way.
_LOOSELY_SPECIFIED = ("frem", "fptrunc")


def allows_fast_math(instruction: ir.Instruction, dialect: SPIRVDialect) -> bool:
    """Whether the floats of `instruction` may be treated as real numbers."""
    capabilities = dialect.sections.capabilities()
    if capabilities & _FLOAT_CONTROLS or "Shader" not in capabilities:
        return False
    id = instruction.number or 0
    return not dialect.sections.is_decorated(id, "NoContraction", "FPFastMathMode")


def computes_with_floats(operation: Form | ir.Instruction) -> bool:
    """Whether rounding, or the treatment of special numbers, can affect its result."""
    families = (family_of(each.type) for each in (operation, *operation.operands))
    return operation.opcode not in _ONLY_MOVE_BITS and FLOAT in families


def can_be_operand(value: ir.Value, dialect: SPIRVDialect) -> bool:
    """Whether `value` may gain users, with the capabilities that the module has."""
    if isinstance(value, ir.Constant) or (isinstance(value, Form) and value.opcode == "OpUndef"):
        return not missing_capabilities(value.type, dialect.ids)
    return not dialect.is_only_for_storing(value)


def allows_replacing(instruction: ir.Instruction, value: ir.Value, dialect: SPIRVDialect) -> bool:
    """Whether the users of `instruction` lose nothing by reading the equal `value` instead."""
    is_marked = dialect.sections.is_decorated(instruction.number or 0, "NonUniform")
    return can_be_operand(value, dialect) and (not is_marked or isinstance(value, ir.Constant))


def allows_fold(instruction: ir.Instruction, value: ir.Value, dialect: SPIRVDialect) -> bool:
    """Whether the neutral folder's answer holds in SPIR-V, and is what a driver would compute."""
    if computes_with_floats(instruction):
        is_loose = instruction.opcode in _LOOSELY_SPECIFIED and isinstance(value, ir.Constant)
        if is_loose or not allows_fast_math(instruction, dialect):
            return False
    # An undefined result is some number, so `(x << 99) & 0` is 0. Poison would spread there.
    if has_poison(value) and not any(map(has_poison, instruction.operands)):
        return instruction.is_phi
    return allows_replacing(instruction, value, dialect)


def has_poison(value: ir.Value) -> bool:
    """Whether `value`, or one of its lanes, is poison."""
    lanes = value.members if isinstance(value, ir.AggregateConstant) else ()
    return any(isinstance(each, ir.Poison) for each in (value, *lanes))

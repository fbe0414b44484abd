"""What the instructions that keep their SPIR-V names may do. Anything not listed is unknown."""

from looppm.analyses.paths import Path, is_in_bounds
from looppm.fold.lanes import common_lane
from looppm.ir import Effects, Instruction, IntegerConstant
from looppm.ir.effects import PINNED, PURE, UNKNOWN
from looppm.ir.opcodes import TERMINATORS as NEUTRAL_TERMINATORS
from looppm.spirv.grammar import ENUMERATIONS, GLSL, INSTRUCTIONS
from looppm.spirv.pointers import ACCESS_CHAINS, SPIRVPointerFacts, is_descriptor_array

TERMINATORS = NEUTRAL_TERMINATORS | {
    "OpKill",
    "OpTerminateInvocation",
    "OpIgnoreIntersectionKHR",
    "OpTerminateRayKHR",
    "OpEmitMeshTasksEXT",
    "OpAbortKHR",
}

CHANGING_DECORATIONS = ("FPRoundingMode", "SaturatedConversion")
"""With one of these, an instruction computes something other than its opcode says."""

DIVISIONS = {"OpSDiv": True, "OpSRem": True, "OpSMod": True, "OpUDiv": False, "OpUMod": False}
"""The integer divisions, each with whether it is signed."""

_MAY_TRAP = Effects(may_trap=True)
_READS = Effects(reads=True, reaches_any_memory=True, may_trap=True)
_CONVERGENT = Effects(is_convergent=True, is_pinned=True)
# The answer depends on which invocations still take part, which counts as reading.
_READS_TOGETHER = _READS._replace(is_convergent=True, is_pinned=True)
_RETURNS = UNKNOWN._replace(may_throw=False, may_not_return=False)
_ORDERED = _RETURNS._replace(is_convergent=False)

_BY_CATEGORY = {
    **dict.fromkeys(("Arithmetic", "Bit", "Composite", "Conversion"), PURE),
    "Relational_and_Logical": PURE,
    "Derivative": _CONVERGENT,
    "Non-Uniform": _READS_TOGETHER,
    "Barrier": _RETURNS,
    "Group": _RETURNS,
    "Atomic": _ORDERED,
}

# All invocations of a scope own a cooperative matrix together.
_COOPERATIVE = ("CooperativeMatrix", "CoopMat")
# These write or read through a pointer.
_IMPURE = ("Modf", "Frexp", "InterpolateAtCentroid", "InterpolateAtSample", "InterpolateAtOffset")


def _image_effects(name: str) -> Effects:
    if "ImplicitLod" in name or name == "OpImageQueryLod":
        return _READS_TOGETHER
    if name.endswith(("ExplicitLod", "Fetch", "Gather")) or name.startswith("OpImageQuery"):
        return _READS
    return UNKNOWN


EFFECTS = {
    **{
        name: _BY_CATEGORY[entry.category]
        for name, entry in INSTRUCTIONS.by_name.items()
        if entry.category in _BY_CATEGORY and not any(word in name for word in _COOPERATIVE)
    },
    **{
        name: _image_effects(name)
        for name, entry in INSTRUCTIONS.by_name.items()
        if entry.category == "Image"
    },
    **{f"{GLSL}.{name}": PURE for name in ENUMERATIONS[GLSL].by_name if name not in _IMPURE},
    **dict.fromkeys((*ACCESS_CHAINS, "OpArrayLength"), _MAY_TRAP),
    **dict.fromkeys(("OpUndef", "OpNop", "OpImage", "OpImageSparseTexelsResident"), PURE),
    **dict.fromkeys(("OpVectorExtractDynamic", "OpVectorInsertDynamic", *DIVISIONS), _MAY_TRAP),
    **dict.fromkeys(("OpImageRead", "OpImageSparseRead", "OpImageWrite"), _ORDERED),
    "OpVariable": PINNED,
    "OpSampledImage": PINNED,
}


def is_safe_anywhere(instruction: Instruction, pointers: SPIRVPointerFacts) -> bool:
    """Whether the operands rule out what may go wrong with an instruction of this opcode."""
    if instruction.opcode in DIVISIONS:
        return _is_safe_division(instruction)
    if instruction.opcode == "OpArrayLength":
        return pointers.exists(instruction.operands[0])  # It reads the descriptor.
    if instruction.opcode not in ACCESS_CHAINS:
        return False
    # An index out of bounds is undefined behavior even if nothing is accessed. That of a
    # descriptor must also be the same in all invocations, as it may be only under some condition.
    base, *indices = instruction.operands
    is_fixed = all(isinstance(each, IntegerConstant) for each in indices[:1])
    if not is_fixed and is_descriptor_array(base):
        return False
    return is_in_bounds(Path(base, tuple(indices)))


def _is_safe_division(division: Instruction) -> bool:
    """Whether the divisor is a constant other than zero and, if it is signed, minus one."""
    divisor = common_lane(division.operands[1])
    if not isinstance(divisor, IntegerConstant):
        return False
    return divisor.value != 0 and not (DIVISIONS[division.opcode] and divisor.signed == -1)

"""Guessing how a comparison comes out, from its looks alone.

Two pointers or floats are seldom equal, an integer is seldom zero or negative, and a NaN is rare.
The idea is that of Ball and Larus, "Branch Prediction for Free" (1993), and the odds are LLVM's.
"""

from looppm.ir import Instruction, IntegerConstant, PointerType, Value

_LIKELY = 5 / 8
_UNLIKELY = 1 - _LIKELY
_NAN = 2.0**-20

_EQUALITY = {"eq": _UNLIKELY, "ne": _LIKELY}
_AGAINST_CONSTANT = {
    0: {**_EQUALITY, "slt": _UNLIKELY, "sgt": _LIKELY},
    -1: {**_EQUALITY, "sgt": _LIKELY},
    1: {"slt": _UNLIKELY},
}
_OF_FLOATS = {
    **dict.fromkeys(("oeq", "ueq"), _UNLIKELY),
    **dict.fromkeys(("one", "une"), _LIKELY),
    "uno": _NAN,
    "ord": 1 - _NAN,
}


def chance_of(condition: Value) -> float:
    """The probability that `condition` holds; one half if nothing speaks for either outcome."""
    match condition:
        case Instruction(opcode="fcmp"):
            return _OF_FLOATS.get(condition.predicate, 0.5)
        case Instruction(opcode="icmp", operands=[Value(type=PointerType()), _]):
            return _EQUALITY.get(condition.predicate, 0.5)
        case Instruction(opcode="icmp", operands=[left, IntegerConstant(signed=constant)]):
            if not _is_one_bit(left):
                return _AGAINST_CONSTANT.get(constant, {}).get(condition.predicate, 0.5)
    return 0.5


def _is_one_bit(value: Value) -> bool:
    """A flag is as likely to be clear as to be set."""
    match value:
        case Instruction(opcode="and", operands=[_, IntegerConstant(value=mask)]):
            return mask.bit_count() == 1
    return False

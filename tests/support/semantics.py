"""What narrow integer operations mean, by brute force and without the folder's help.

The meaning of a value is the set of its outcomes: numbers, POISON or UNDEFINED behavior. Undef
is the set of all numbers, from which each use picks anew.
"""

import operator
from fractions import Fraction
from functools import cache
from itertools import product

from looppm.ir import Constant, Instruction, IntegerConstant, Poison

POISON, UNDEFINED = "poison", "undefined behavior"
PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), ("nsw", "nuw")),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), ("exact",)),
    "or": ("disjoint",),
    "zext": ("nneg",),
    "icmp": ("samesign",),
}
_SIGNED = {"sdiv", "srem", "ashr", "smin", "smax", "sext"}
_EXACT = {
    **{name: getattr(operator, f"__{name}__") for name in ("add", "sub", "mul")},
    **{name: getattr(operator, f"__{name}__") for name in ("and", "or", "xor")},
    **dict.fromkeys(("udiv", "sdiv"), Fraction),
    **dict.fromkeys(("urem", "srem"), lambda a, b: a - int(Fraction(a, b)) * b),
    **dict.fromkeys(("lshr", "ashr"), lambda a, b: Fraction(a, 2**b)),
    **dict.fromkeys(("trunc", "zext", "sext"), int),
    "shl": lambda a, b: a * 2**b,
    "umin": min,
    "smin": min,
    "umax": max,
    "smax": max,
}


def signed(number, width):
    return number - 2**width if number >= 2 ** (width - 1) else number


def _outcome(opcode, predicate, flags, width, source_width, numbers):
    if UNDEFINED in numbers:
        return UNDEFINED
    if opcode == "select":
        return POISON if numbers[0] == POISON else numbers[2 - numbers[0]]
    if opcode[1:] in ("div", "rem"):
        # Poison may become any number, the least among them.
        may_be_least = numbers[0] in (2 ** (width - 1), POISON)
        overflows = opcode[0] == "s" and may_be_least and numbers[1] == 2**width - 1
        if numbers[1] in (0, POISON) or overflows:
            return UNDEFINED
    if POISON in numbers:
        return POISON
    signs = [signed(number, source_width) for number in numbers]
    if opcode == "icmp":
        if "samesign" in flags and (signs[0] < 0) != (signs[1] < 0):
            return POISON
        return int(getattr(operator, predicate[-2:])(*signs if predicate[0] == "s" else numbers))
    if opcode in ("shl", "lshr", "ashr"):
        if numbers[1] >= width:
            return POISON
        signs[1] = numbers[1]
    return _arithmetic(opcode, flags, width, numbers, signs)


def _arithmetic(opcode, flags, width, numbers, signs):
    exact = _EXACT[opcode](*signs if opcode in _SIGNED else numbers)
    result = (exact // 1 if opcode == "ashr" else int(exact)) % 2**width
    is_broken = {
        "nuw": lambda: exact != result,
        "nsw": lambda: _EXACT[opcode](*signs) != signed(result, width),
        "exact": lambda: exact != int(exact),
        "disjoint": lambda: numbers[0] & numbers[1],
        "nneg": lambda: signs[0] < 0,
    }
    return POISON if any(is_broken[flag]() for flag in flags) else result


@cache
def _outcomes(opcode, predicate, flags, width, source_width, *operands):
    if opcode == "freeze":
        return _all_numbers(width) if POISON in operands[0] else operands[0]
    operation = opcode, predicate, flags, width, source_width
    return frozenset(_outcome(*operation, numbers) for numbers in product(*operands))


def _all_numbers(width):
    return frozenset(range(2**width))


def outcomes(value, inputs):
    """All that `value` may be, given the outcomes of each of its inputs."""
    if isinstance(value, Instruction):
        widths = value.type.width, value.operands[0].type.width
        operands = [outcomes(operand, inputs) for operand in value.operands]
        return _outcomes(value.opcode, value.predicate, value.flags, *widths, *operands)
    if not isinstance(value, Constant):
        return inputs[value]
    if isinstance(value, IntegerConstant):
        return frozenset({value.value})
    return frozenset({POISON}) if isinstance(value, Poison) else _all_numbers(value.type.width)


def _inputs_of(value):
    if isinstance(value, Instruction):
        return [each for operand in value.operands for each in _inputs_of(operand)]
    return [] if isinstance(value, Constant) else [value]


def all_inputs(value):
    """Each way to make the inputs of `value` a number, poison or undef."""
    inputs = list(dict.fromkeys(_inputs_of(value)))
    numbers = [_all_numbers(each.type.width) for each in inputs]
    choices = [[each, *(frozenset({one}) for one in (*each, POISON))] for each in numbers]
    return (dict(zip(inputs, choice, strict=True)) for choice in product(*choices))


def assert_refines(new, old):
    """Fail unless `new` may take the place of `old`, whatever the inputs."""
    assert new.type == old.type
    for inputs in all_inputs(old):
        allowed = outcomes(old, inputs)
        if UNDEFINED not in allowed:
            found = outcomes(new, inputs)
            is_allowed = UNDEFINED not in found if POISON in allowed else found <= allowed
            assert is_allowed, f"{show(old)} -> {show(new)} with {inputs}"


def show(value):
    """`value` as a term, for a message."""
    if not isinstance(value, Instruction):
        return f"{value!r}:{value.type}"
    words = [value.opcode, value.predicate, *sorted(value.flags), *map(show, value.operands)]
    return f"({' '.join(filter(None, words))})"

"""The operations on integers, as formulas. Each gives its bits, and when it makes poison.

The tests hold every opcode and flag here against the interpreter.
"""

from collections.abc import Sequence
from functools import reduce

from looppm import ir
from looppm.checks.refinement.solver.terms import Term, joined
from looppm.interpreter.values import unsupported
from looppm.ir import opcodes

_Result = tuple[Term, Term]
_EXTREMA = {"smin": "slt", "smax": "sgt", "umin": "ult", "umax": "ugt"}


def compare(predicate: str, a: Term, b: Term) -> Term:
    """Whether an `icmp` holds."""
    return a.apply({"eq": "EQUAL", "ne": "DISTINCT"}.get(predicate, f"BV_{predicate.upper()}"), b)


def arithmetic(opcode: str, flags: frozenset[str], a: Term, b: Term) -> _Result:
    """One of `opcodes.INTEGER_ARITHMETIC`, given that it is not undefined."""
    poison = a.solver.false
    if opcode in _EXTREMA:
        return compare(_EXTREMA[opcode], a, b).choose(a, b), poison
    result = a.apply({"lshr": "BV_SHR"}.get(opcode, f"BV_{opcode.upper()}"), b)
    if opcode in opcodes.SHIFTS:
        poison = ~b.at_most(a.width - 1)
    for flag in sorted(flags):
        poison |= _breaks(flag, opcode, a, b, result)
    return result, poison


def _breaks(flag: str, opcode: str, a: Term, b: Term, result: Term) -> Term:
    match flag, opcode:
        case "nsw" | "nuw", "add" | "sub" | "mul":
            return a.apply(f"BV_{flag[1]}{opcode}_OVERFLOW".upper(), b)
        case "nsw" | "nuw", "shl":
            return ~result.apply("BV_ASHR" if flag == "nsw" else "BV_SHR", b).equals(a)
        case "exact", "lshr" | "ashr":
            return ~result.apply("BV_SHL", b).equals(a)
        case "exact", "sdiv" | "udiv":
            return ~a.apply(f"BV_{opcode[0]}REM".upper(), b).equals(0)
        case "disjoint", "or":
            return ~(a & b).equals(0)
    raise unsupported(f"{opcode} {flag}")


def resize(opcode: str, flags: frozenset[str], a: Term, width: int) -> _Result:
    """A `trunc`, `zext`, `sext` or `ptrtoint`."""
    result = a.resized(width, is_signed=opcode == "sext")
    poison = a.is_negative if "nneg" in flags else a.solver.false
    for flag in sorted(flags & {"nsw", "nuw"}):
        poison |= ~result.resized(a.width, is_signed=flag == "nsw").equals(a)
    return result, poison


def intrinsic(name: str, operands: Sequence[Term], type: ir.Type) -> _Result:
    """A call of `llvm.NAME`. A result with an overflow bit is one vector, with that bit on top."""
    match name.split("."), operands:
        case ["expect"], [a, _]:
            return a, a.solver.false
        case [opcode], [a, b] if opcode in _EXTREMA:
            return arithmetic(opcode, frozenset(), a, b)
        case [signed_opcode, "with", "overflow"], [a, b]:
            result, overflows = _checked(signed_opcode, a, b)
            return joined([result, overflows.as_bit()]), a.solver.false
        case ["sadd" | "ssub" | "uadd" | "usub" as signed_opcode, "sat"], [a, b]:
            return _saturated(signed_opcode, a, b), a.solver.false
        case ["fshl" | "fshr"], [high, low, amount]:
            distance = amount.apply("BV_UREM", low.width).resized(2 * low.width)
            moved = joined([low, high]).apply(f"BV_{name[1:].upper()}", distance)
            return moved.bits(low.width if name == "fshl" else 0, low.width), low.solver.false
        case ["scmp" | "ucmp"], [a, b] if isinstance(type, ir.IntegerType):
            above, below = (compare(name[0] + order, a, b).as_bit() for order in ("gt", "lt"))
            return above.resized(type.width) - below.resized(type.width), a.solver.false
    return _of_one_integer(name, operands)


def _of_one_integer(name: str, operands: Sequence[Term]) -> _Result:
    match name, operands:
        case "abs", [a, is_strict]:
            result = a.is_negative.choose(a.apply("BV_NEG"), a)
            return result, is_strict.equals(1) & result.is_negative
        case "ctlz" | "cttz", [a, is_strict]:
            return _count_zeros(a, is_leading=name == "ctlz"), is_strict.equals(1) & a.equals(0)
        case "ctpop", [a]:
            ones = (a.bits(place).resized(a.width) for place in range(a.width))
            return reduce(lambda total, one: total + one, ones), a.solver.false
        case "bswap" | "bitreverse", [a]:
            size = 8 if name == "bswap" else 1
            return joined([a.bits(n, size) for n in range(0, a.width, size)][::-1]), a.solver.false
    raise unsupported(f"llvm.{name}")


def _checked(signed_opcode: str, a: Term, b: Term) -> _Result:
    return arithmetic(signed_opcode[1:], frozenset({f"n{signed_opcode[0]}w"}), a, b)


def _saturated(signed_opcode: str, a: Term, b: Term) -> Term:
    result, overflows = _checked(signed_opcode, a, b)
    least = a.solver.number(1 << (a.width - 1) if signed_opcode[0] == "s" else 0, a.width)
    if signed_opcode[0] == "s":
        return overflows.choose(a.is_negative.choose(least, ~least), result)
    return overflows.choose(least if signed_opcode == "usub" else ~least, result)


def _count_zeros(a: Term, *, is_leading: bool) -> Term:
    count = a.solver.number(a.width, a.width)
    for zeros in reversed(range(a.width)):
        is_set = a.bits(a.width - 1 - zeros if is_leading else zeros).equals(1)
        count = is_set.choose(a.solver.number(zeros, a.width), count)
    return count

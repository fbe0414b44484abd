"""The values, addresses and conditions inside a generated loop.

Each function writes the instructions and returns the result. `indices` are the induction variables
of the enclosing loops, outermost first.
"""

from collections.abc import Sequence

from looppm.checks.passes.loops.writer import Writer

_ARITHMETIC = ("add", "add", "add nsw", "add nuw", "sub", "sub nsw", "mul", "mul nsw", "xor", "and")
DIVISIONS = ("sdiv", "udiv", "srem", "urem")
_PREDICATES = ("slt", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "eq", "ne")
_CONDITIONS = ("fixed", "turns") * 5 + ("data", "first") * 2 + ("parity", "both")


def constant(out: Writer) -> str:
    """A small number."""
    return out.pick("0", "1", "1", "2", "2", "3", "4", "5", "8", "-1", "-3")


def simple_invariant(out: Writer) -> str:
    """An argument or a constant."""
    return out.number("k", "k", "m", "n") if out.chance(0.6) else constant(out)


def invariant(out: Writer) -> str:
    """What looks the same in each iteration. It may trap, or read memory that changes."""
    match out.pick("simple", "arithmetic", "arithmetic", "division", "load", "load", "call"):
        case "simple":
            return simple_invariant(out)
        case "arithmetic":
            return out.binary(out.pick(*_ARITHMETIC), out.number("k"), simple_invariant(out))
        case "division":
            divisor = out.number("k") if out.chance(0.6) else out.pick("-1", "2", "3")
            return out.binary(out.pick(*DIVISIONS), out.number("m"), divisor, "quotient")
        case "load":
            return load(out, fixed_address(out))
        case _:
            return call(out, out.number("k"))


def varying(out: Writer, indices: Sequence[str]) -> str:
    """A function of an induction variable alone."""
    index = out.pick(*indices, indices[-1])
    match out.pick("index", "index", "product", "product", "sum", "bits", "narrowed", "square"):
        case "index":
            return index
        case "product":
            operands = [
                index,
                out.number("k") if out.chance(0.4) else out.pick("2", "3", "4", "50"),
            ]
            if out.chance(0.25):
                operands.reverse()
            return out.binary(out.pick("mul", "mul nsw"), operands[0], operands[1], "product")
        case "sum":
            return out.binary(out.pick(*_ARITHMETIC), index, simple_invariant(out))
        case "bits":
            operation = out.pick("shl", "lshr", "ashr", "or", *DIVISIONS)
            return out.binary(operation, index, out.pick("1", "2", "2", "4"))
        case "narrowed":
            low = out.value("low", f"trunc {out.type} {index} to i3")
            return out.value("x", f"{out.pick('sext', 'zext')} i3 {low} to {out.type}")
        case _:
            return out.binary("mul", index, index, "square")


def expression(out: Writer, indices: Sequence[str], depth: int = 1) -> str:
    """Any integer."""
    leaves = ("varying", "varying", "element", "element", "invariant", "invariant", "variable")
    inner = ("arithmetic",) * 4 + ("select", "call")
    match out.pick(*leaves, *(inner if depth else ())):
        case "varying":
            return varying(out, indices)
        case "element":
            return load(out, element(out, indices))
        case "invariant":
            return invariant(out)
        case "variable":
            return out.read(out.variable(out.pick("sum", "last"), simple_invariant(out)))
        case "select":
            test, chosen = condition(out, indices), expression(out, indices, 0)
            other = simple_invariant(out)
            return out.value("x", f"select i1 {test}, {out.type} {chosen}, {out.type} {other}")
        case "call":
            return call(out, varying(out, indices))
        case _:
            left, right = (expression(out, indices, depth - 1) for _ in range(2))
            return out.binary(out.pick(*_ARITHMETIC), left, right)


def condition(out: Writer, indices: Sequence[str]) -> str:
    """A test that never changes, changes once, alternates, or depends on memory."""
    compare = f"icmp {out.pick(*_PREDICATES)}"
    match out.pick(*_CONDITIONS):
        case "fixed":
            return _fixed_condition(out, compare)
        case "turns":
            index = indices[-1] if out.chance(0.85) else varying(out, indices)
            operands = [index, out.number("k") if out.chance(0.6) else out.pick("0", "2", "3")]
            if out.chance(0.2):
                operands.reverse()
            return out.binary(compare, operands[0], operands[1], "test")
        case "first":
            is_index = out.chance(0.7)
            value = (
                indices[-1] if is_index else out.read(out.variable(out.pick("sum", "last"), "0"))
            )
            return out.binary(f"icmp {out.pick('eq', 'eq', 'ne')}", value, "0", "first")
        case "parity":
            return out.binary("icmp eq", out.binary("and", indices[-1], "1"), "0", "even")
        case "data":
            address = element(out, indices) if out.chance(0.7) else fixed_address(out)
            return out.binary(compare, load(out, address), simple_invariant(out), "test")
        case _:
            turns = out.binary(compare, indices[-1], simple_invariant(out), "test")
            both = out.pick("and i1 {}, {}", "or i1 {}, {}", "select i1 {}, i1 {}, i1 false")
            return out.value("test", both.format(turns, out.flag()))


def _fixed_condition(out: Writer, compare: str) -> str:
    match out.pick("flag", "flag", "hoisted", "hoisted", "inside", "inside", "constant"):
        case "flag":
            return out.flag()
        case "hoisted":
            return out.value_at_entry("test", f"{compare} {out.type} {out.number('k')}, 2")
        case "inside":
            return out.binary(compare, out.number("k"), invariant(out), "test")
        case _:
            return out.pick("true", "false")


def call(out: Writer, argument: str) -> str:
    """The result of a function that is pure, reads memory, or may do anything."""
    callee = out.symbol("@pure", "@harmless", "@peek", "@peek", "@next", "@clamp")
    return out.value("result", f"call {out.type} {callee}({out.type} {argument})")


def load(out: Writer, address: str) -> str:
    """The integer at `address`."""
    volatile = "volatile " if out.is_odd(0.05) else ""
    return out.value("loaded", f"load {volatile}{out.type}, ptr {address}")


def fixed_address(out: Writer) -> str:
    """An address that is the same in each iteration, and may be an element of an array."""
    match out.pick("argument", "argument", "argument", "argument", "global", "element", "local"):
        case "argument":
            return out.pointer("p", "p", "p", "q")
        case "local":
            return out.local()
        case "global":
            return out.symbol("@total")
        case _:
            return address_in(out, out.pointer("a"), [out.pick("1", "2", "3")])


def element(out: Writer, indices: Sequence[str], array: str = "", *, shifts: float = 0.2) -> str:
    """The address of `a[i]` or `a[j][i]`. With the probability `shifts`, a subscript is off."""
    if not array:
        array = (
            out.symbol("@table") if out.is_odd(0.08) else out.pointer(*out.arrays, out.arrays[0])
        )
    subscripts = list(indices[-2:])
    if out.chance(0.1):
        subscripts = [out.pick(*indices)]
    elif out.is_column_major != out.chance(0.1):
        subscripts.reverse()
    return address_in(out, array, [_shifted(out, each, shifts) for each in subscripts])


def _shifted(out: Writer, index: str, probability: float) -> str:
    if not out.chance(probability):
        return index
    match out.pick(*["near"] * 8, "unknown", "strided", "mirrored"):
        case "near":
            return out.binary("add nsw", index, out.pick("1", "1", "-1", "-1", "2", "-2"), "near")
        case "unknown":
            return out.binary("add nsw", index, out.number("k"), "far")
        case "strided":
            return out.binary("mul nsw", index, "2", "twice")
        case _:
            return out.binary("sub nsw", out.number("n"), index, "mirrored")


def address_in(out: Writer, array: str, subscripts: Sequence[str]) -> str:
    """The address of an element of a vector, or of a matrix with 16 columns."""
    row = out.type if len(subscripts) == 1 else f"[16 x {out.type}]"
    offsets = ", ".join(_as_offset(out, each) for each in subscripts)
    promise = "" if out.is_odd(0.2) else "inbounds "
    return out.value("address", f"getelementptr {promise}{row}, ptr {array}, {offsets}")


def _as_offset(out: Writer, subscript: str) -> str:
    if not out.extension or not subscript.startswith("%"):
        return f"{out.type} {subscript}"
    return "i64 " + out.value("wide", f"{out.extension} {out.type} {subscript} to i64")

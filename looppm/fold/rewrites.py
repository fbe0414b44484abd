"""The rules whose right side is a new expression. `patterns` explains how to read them.

    (add (add x c) d) -> (add x (add c d))

They are for a caller who may make instructions, after `simplify` has found nothing. Like the other
rules, each names the flags that it needs, and the tests find a new one by themselves.

Invariant: no right side reads a variable more often than the left, since undef may differ at each
use; and each is simpler than its left side, so that rewriting again and again comes to an end.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from looppm.fold import floats
from looppm.fold.bounds import bounds_of
from looppm.fold.expressions import expression_of, into_select
from looppm.fold.integers import COMPARISONS, trailing_zeros
from looppm.fold.lanes import in_every_lane, numbers_of
from looppm.fold.literals import names_of
from looppm.fold.patterns import Rule, rule, rules
from looppm.fold.subject import Subject
from looppm.fold.table import RuleTable
from looppm.ir import IntegerConstant, Value, is_well_defined, opcodes, predicates

_BINARY = opcodes.ARITHMETIC | opcodes.COMPARISONS


def rewrite(subject: Subject) -> Value | None:
    """A simpler way to compute `subject`, usually an `Expression`; or None."""
    if subject.opcode in _BINARY and (select := into_select(subject)):
        return expression_of(select)
    return _TABLE.apply(subject)


def _is_none_of(constant: Value, *names: str) -> bool:
    return all(set(names).isdisjoint(names_of(lane)) for lane in numbers_of(constant))


def _has_no_zero(c: Value, d: Value) -> bool:
    return _is_none_of(c, "0.0", "-0.0") and _is_none_of(d, "0.0", "-0.0")


def _is_power_of_two(c: Value) -> bool:
    if not floats.is_supported(c.type.scalar):
        return False
    return in_every_lane(lambda lane: abs(math.frexp(lane.value)[0]) == 0.5, c)


def _can_be_negated(x: Value, y: Value) -> bool:
    """Neither may be MIN. Bounds do not hold for poison, which must not be divided by -1."""
    is_safe = bounds_of(y).low >= 0 or bounds_of(y).high < -1 or is_well_defined(x)
    return is_safe and all(each.low > -(1 << (each.width - 1)) for each in map(bounds_of, (x, y)))


def _misses_mask(c: Value, d: Value) -> bool:
    return in_every_lane(lambda bits, mask: not bits.value & mask.value, c, d)


def _is_above_mask(c: Value, d: Value) -> bool:
    def is_above(term: IntegerConstant, mask: IntegerConstant) -> bool:
        return trailing_zeros(term.value, term.type.width) >= mask.value.bit_length()

    return in_every_lane(is_above, c, d)


class _Group(NamedTuple):
    """An associative, commutative operation that can be undone, and the flags that make it so."""

    join: str
    undo: str
    inverse: str
    """The opposite of a constant, which goes in place of the braces."""
    flags: str = ""


_INTEGER_SUMS = _Group("add", "sub", "(sub 0 {})")
_FLOAT_SUMS = _Group("fadd", "fsub", "(fneg {})", "reassoc nsz")
_FLOAT_PRODUCTS = _Group("fmul", "fdiv", "(fdiv 1.0 {})", "reassoc arcp nsz")


def _chains(group: _Group) -> Iterator[str]:
    """Two constants around one unknown combine."""
    join, undo, _, flags = group
    plus, minus = f"{join} {flags}".strip(), f"{undo} {flags}".strip()
    yield f"({plus} ({minus} x c) d) -> ({join} x ({undo} d c))"
    yield f"({plus} ({minus} c x) d) -> ({undo} ({join} c d) x)"
    yield f"({minus} ({plus} x c) d) -> ({join} x ({undo} c d))"
    yield f"({minus} ({minus} x c) d) -> ({undo} x ({join} c d))"
    yield f"({minus} ({minus} c x) d) -> ({undo} ({undo} c d) x)"
    yield f"({minus} d ({plus} x c)) -> ({undo} ({undo} d c) x)"
    yield f"({minus} d ({minus} x c)) -> ({undo} ({join} d c) x)"


def _two_sided(group: _Group) -> Iterator[str]:
    """(x + c) - (d - y) is (c - d) + (x + y), and likewise for every other choice of signs."""
    join, undo, inverse, flags = group
    plus, minus = f"{join} {flags}".strip(), f"{undo} {flags}".strip()
    # Each way to write a side, with the sign of its unknown and that of its constant.
    sides = [(f"({plus} {{}} {{}})", 1, 1), (f"({minus} {{}} {{}})", 1, -1)]
    sides.append((f"({minus} {{1}} {{0}})", -1, 1))
    unknowns = {(1, 1): f"({join} x y)", (1, -1): f"({undo} x y)", (-1, 1): f"({undo} y x)"}
    for (left, x, c), (right, y, d), (outer, sign) in product(
        sides, sides, [(plus, 1), (minus, -1)]
    ):
        first = "c" if c > 0 else inverse.format("c")
        second = "d" if d * sign > 0 else inverse.format("d")
        constant, rest = f"({join} {first} {second})", unknowns.get((x, y * sign))
        result = f"({join} {constant} {rest})" if rest else f"({undo} {constant} ({join} x y))"
        yield f"({outer} {left.format('x', 'c')} {right.format('y', 'd')}) -> {result}"


def _in_this_order(*texts: str) -> list[Rule]:
    return [each for text in texts for each in rule(text, keeps_sides=True)]


NEGATIONS = [
    *rules(
        "(sub 0 (mul x c)) -> (mul x (sub 0 c))",
        "(sub 0 (sub c x)) -> (sub x c)",
        "(add (sub 0 x) y) -> (sub y x)",
        "(sub x (sub 0 y)) -> (add x y)",
        "(mul (sub 0 x) c) -> (mul x (sub 0 c))",
        "(mul (sub 0 x) (sub 0 y)) -> (mul x y)",
    ),
    # MIN is its own opposite, and dividing it by -1 is undefined.
    *rule("(sub 0 (sdiv x c)) -> (sdiv x (sub 0 c))", when=lambda c: _is_none_of(c, "1", "MIN")),
    *rule("(sub 0 (sdiv c x)) -> (sdiv (sub 0 c) x)", when=lambda c: _is_none_of(c, "MIN")),
    *rule("(sdiv (sub 0 x) (sub 0 y)) -> (sdiv x y)", when=_can_be_negated),
]

_ASSOCIATIVE = "mul|and|or|xor"

CHAINS = rules(
    "(add (add x c) d) -> (add x (add c d))",
    f"({_ASSOCIATIVE} ({_ASSOCIATIVE} x c) d) -> ({_ASSOCIATIVE} x ({_ASSOCIATIVE} c d))",
    *_chains(_INTEGER_SUMS),
    "(sub d (sub c x)) -> (add x (sub d c))",
)

REASSOCIATIONS = [
    *CHAINS,
    *_in_this_order(
        *_two_sided(_INTEGER_SUMS),
        f"({_ASSOCIATIVE} ({_ASSOCIATIVE} x c) ({_ASSOCIATIVE} y d))"
        f" -> ({_ASSOCIATIVE} ({_ASSOCIATIVE} c d) ({_ASSOCIATIVE} x y))",
        "(add|sub (mul once x y) (mul once x z)) -> (mul x (add|sub y z))",
    ),
]

MASKS = [
    *rule("(and (or|xor x c) d) -> (and x d)", when=_misses_mask),
    *rule("(and (add|sub x c) d) -> (and x d)", when=_is_above_mask),
]

LOGIC = rules(
    "(select p false true) -> (not p)",
    "(icmp eq x false) -> (not x)",
    "(icmp ne x true) -> (not x)",
) + _in_this_order(
    *(
        f"(xor {operands}) -> (icmp {predicates.inverse(each)} x y)"
        for each in COMPARISONS
        for operands in (f"(icmp {each} x y) true", f"true (icmp {each} x y)")
    )
)

INTEGER_REWRITES = NEGATIONS + REASSOCIATIONS + MASKS + LOGIC

FLOAT_SIGNS = rules(
    "(fsub -0.0 x) -> (fneg x)",
    "(fsub nsz 0.0 x) -> (fneg x)",
    "(fneg (fmul|fdiv x c)) -> (fmul|fdiv x (fneg c))",
    "(fneg (fdiv c x)) -> (fdiv (fneg c) x)",
    "(fneg nsz (fadd x c)) -> (fsub (fneg c) x)",
    "(fneg nsz (fsub x c)) -> (fsub c x)",
    "(fneg nsz (fsub c x)) -> (fsub x c)",
    "(fadd (fneg x) y) -> (fsub y x)",
    "(fsub x (fneg y)) -> (fadd x y)",
    "(fsub (fneg x) c) -> (fsub (fneg c) x)",
    "(fmul|fdiv (fneg x) c) -> (fmul|fdiv x (fneg c))",
    "(fdiv c (fneg x)) -> (fdiv (fneg c) x)",
    "(fmul|fdiv (fneg x) (fneg y)) -> (fmul|fdiv x y)",
)

FLOAT_REASSOCIATIONS = [
    *rules(
        "(fadd reassoc nsz (fadd reassoc nsz x c) d) -> (fadd x (fadd c d))",
        *_chains(_FLOAT_SUMS),
        "(fsub reassoc nsz d (fsub reassoc nsz c x)) -> (fadd x (fsub d c))",
        "(fmul reassoc (fmul reassoc x c) d) -> (fmul x (fmul c d))",
    ),
    *(each for text in _chains(_FLOAT_PRODUCTS) for each in rule(text, when=_has_no_zero)),
    *rule("(fdiv reassoc arcp d (fdiv reassoc arcp c x)) -> (fmul (fdiv d c) x)", _has_no_zero),
    *(Rule(text, _has_no_zero, keeps_sides=True) for text in _two_sided(_FLOAT_PRODUCTS)),
    *_in_this_order(
        *_two_sided(_FLOAT_SUMS),
        "(fadd|fsub reassoc nsz (fmul once reassoc nsz x y) (fmul once reassoc nsz x z))"
        " -> (fmul x (fadd|fsub y z))",
    ),
    *rule("(fdiv x c) -> (fmul x (fdiv 1.0 c))", when=_is_power_of_two),
    *rule("(fdiv arcp x c) -> (fmul x (fdiv 1.0 c))"),
]

FLOAT_LOGIC = _in_this_order(
    *(
        f"(xor {operands}) -> (fcmp {predicates.float_inverse(each)} x y)"
        for each in predicates.FLOAT_ORDERS
        for operands in (f"(fcmp {each} x y) true", f"true (fcmp {each} x y)")
    )
)

FLOAT_REWRITES = FLOAT_SIGNS + FLOAT_REASSOCIATIONS + FLOAT_LOGIC
BITCAST_REWRITES = rules("(bitcast (bitcast x)) -> (bitcast x)")

REWRITES = INTEGER_REWRITES + FLOAT_REWRITES + BITCAST_REWRITES
_TABLE = RuleTable(REWRITES)

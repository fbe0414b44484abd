"""The rules of `instcombine` for integers. `patterns` explains how to read them.

    (icmp slt (sext x) (sext y)) -> (icmp slt x y)

Unlike those in `rewrites`, they carry promises over wherever these stay true, since a subscript
without its `nsw` means nothing to scalar evolution. For the same reason, none takes an induction
variable's next value out of an exit test (hence `once`), and none factors or reorders a sum.

Invariant: each rule shortens the way from the result to the variables, or moves toward a canonical
form that no rule leaves: a constant is added, not subtracted; a comparison with one is strict; a
power of two is a shift or a mask; and an operation is as narrow as its operands.
"""

from collections.abc import Callable

from looppm.fold.bounds import bounds_of
from looppm.fold.patterns import Rule, rule, rules
from looppm.ir import BOOLEAN, IntegerConstant, IntegerType, Value


def _keeping(flags: str, *texts: str, when: Callable[..., object] | None = None) -> list[Rule]:
    """Each text once for each of the `flags` in the place of its braces, and then without any."""
    choices = [*flags.split(","), ""]
    flagged = [text.replace(" {}", f" {each}".rstrip()) for text in texts for each in choices]
    return [each for text in flagged for each in rule(text, when)]


def _is_integer(x: Value) -> bool:
    return isinstance(x.type, IntegerType)


def _is_positive(c: IntegerConstant) -> bool:
    return c.signed > 0


def _has_no_signs(x: Value, c: IntegerConstant) -> bool:
    return c.signed > 0 and bounds_of(x).low >= 0


def _stay_inside(c: IntegerConstant, d: IntegerConstant) -> bool:
    return c.value + d.value < c.type.width


def _is_zero_or_one(x: Value) -> bool:
    return _is_integer(x) and bounds_of(x).possible == 1


_NO_WRAP = "nuw nsw,nsw,nuw"

SUMS = [
    *_keeping(_NO_WRAP, "(add {} (add {} x c) d) -> (add {} x (add {} c d))"),
    *_keeping(
        "nsw",
        "(sub {} x c) -> (add {} x (sub {} 0 c))",
        "(add {} (sub {} c x) d) -> (sub {} (add {} c d) x)",
        "(sub {} d (add {} x c)) -> (sub {} (sub {} d c) x)",
        "(sub {} d (sub {} c x)) -> (add {} x (sub {} d c))",
        "(sub {} 0 (sub once {} x y)) -> (sub {} y x)",
        "(add {} (sub {} 0 x) y) -> (sub {} y x)",
        "(sub {} x (sub {} 0 y)) -> (add {} x y)",
        "(sub {} x (add {} x y)) -> (sub {} 0 y)",
        "(sub {} (sub {} x y) x) -> (sub {} 0 y)",
        "(sub {} (add {} x y) (add {} x z)) -> (sub {} y z)",
        "(sub {} (sub {} x z) (sub {} y z)) -> (sub {} x y)",
        "(add {} (sub {} x y) (sub {} y z)) -> (sub {} x z)",
        "(add {} (not x) c) -> (sub {} (add {} c -1) x)",
    ),
]

PRODUCTS = [
    *_keeping(
        _NO_WRAP,
        "(mul {} (mul {} x c) d) -> (mul {} x (mul {} c d))",
        "(mul {} (shl {} x c) d) -> (mul {} x (shl {} d c))",
        "(shl {} (mul {} x c) d) -> (mul {} x (shl {} c d))",
    ),
    *_keeping(
        "nsw",
        "(mul {} x -1) -> (sub {} 0 x)",
        "(mul {} (sub {} 0 x) c) -> (mul {} x (sub {} 0 c))",
        "(sub {} 0 (mul {} x c)) -> (mul {} x (sub {} 0 c))",
        "(add {} (mul {} x c) x) -> (mul {} x (sub {} c -1))",
    ),
    *rule("(sdiv (mul nsw x c) d) -> (mul nsw x (sdiv exact c d))", lambda d: _is_positive(d)),
    *rule("(udiv (mul nuw x c) d) -> (mul nuw x (udiv exact c d))"),
    *_keeping("nsw", "(mul {} (sdiv exact x c) d) -> (mul {} x (sdiv exact d c))"),
]

POWERS_OF_TWO = [
    *_keeping(_NO_WRAP, "(mul {} x c) -> (shl {} x (log2 c))", when=_is_positive),
    *_keeping("exact", "(udiv {} x c) -> (lshr {} x (log2 c))"),
    *rule("(urem x c) -> (and x (not (shl -1 (log2 c))))"),
    *rule("(sdiv exact x c) -> (ashr exact x (log2 c))", when=_is_positive),
    *_keeping("exact", "(sdiv {} x c) -> (udiv {} x c)", when=_has_no_signs),
    *rule("(srem x c) -> (urem x c)", when=_has_no_signs),
    *rule("(icmp eq|ne (srem once x c) 0) -> (icmp eq|ne (and x (not (shl -1 (log2 c)))) 0)"),
]

SHIFTS = [
    *_keeping(_NO_WRAP, "(shl {} (shl {} x c) d) -> (shl {} x (add c d))", when=_stay_inside),
    *_keeping(
        "exact",
        "(lshr|ashr {} (lshr|ashr {} x c) d) -> (lshr|ashr {} x (add c d))",
        when=_stay_inside,
    ),
    *rules(
        "(ashr (shl nsw x c) d) -> (shl nsw x (sub nuw c d))",
        "(lshr (shl nuw x c) d) -> (shl nuw x (sub nuw c d))",
        "(shl (lshr|ashr exact x c) d) -> (lshr|ashr exact x (sub nuw c d))",
        "(shl (lshr|ashr once x c) c) -> (and x (shl -1 c))",
        "(lshr (shl once x c) c) -> (and x (lshr -1 c))",
    ),
    *_keeping("nsw", "(shl {} (ashr exact x c) d) -> (shl {} x (sub nuw d c))"),
]

_BITWISE, _WRAPPING = "and|or|xor", "add|sub|mul|and|or|xor"

# A rule whose cast would go the wrong way does not apply, so two can share a left side.
CASTS = rules(
    "(zext|sext (zext x)) -> (zext x)",
    "(sext (sext x)) -> (sext x)",
    "(zext nneg (sext x)) -> (sext x)",
    "(trunc (zext|sext x)) -> (zext|sext x)",
    "(trunc (zext|sext x)) -> (trunc x)",
    "(trunc nsw (trunc nsw x)) -> (trunc nsw x)",
    "(trunc (trunc x)) -> (trunc x)",
    "(zext nneg (trunc nsw x)) -> x",
    "(sext (trunc nsw x)) -> (sext x)",
    "(zext (trunc nuw x)) -> (zext x)",
    "(zext (trunc x)) -> (and x (mask (trunc x)))",
    "(zext (and once (trunc x) c)) -> (and x (zext c))",
    "(and (zext|sext once x) c) -> (zext (and x (trunc nuw c)))",
    "(or|xor (zext once x) c) -> (zext (or|xor x (trunc nuw c)))",
    f"({_BITWISE} (zext|sext x) (zext|sext y)) -> (zext|sext ({_BITWISE} x y))",
    f"(trunc ({_WRAPPING} once (zext|sext x) c)) -> ({_WRAPPING} x (trunc c))",
    f"(trunc ({_WRAPPING} once (zext|sext once x) y)) -> ({_WRAPPING} x (trunc y))",
)


def _lies_below(x: Value, c: IntegerConstant) -> bool:
    return bounds_of(x).possible.bit_length() <= c.value < c.type.width


def _fits_above(x: Value, y: Value, c: IntegerConstant) -> bool:
    return _lies_below(x, c) and bounds_of(y).possible.bit_length() + c.value <= c.type.width


def _is_passed(x: Value, c: IntegerConstant) -> bool:
    return isinstance(x.type, IntegerType) and x.type.width <= c.value


# A small structure is returned as one integer, which its inlined callee has just put together.
UNPACKING = [
    *rule("(trunc (or (zext x) (shl y c))) -> x", when=_is_passed),
    *rule("(lshr (or x (shl y c)) c) -> y", when=_fits_above),
    *rule("(and (or x (shl y c)) d) -> (and x d)", when=lambda c, d: _lies_below(d, c)),
]

_SIGNED, _UNSIGNED = "eq|ne|slt|sgt|sle|sge", "eq|ne|ult|ugt|ule|uge"
_ANY, _ORDER = "eq|ne|slt|sgt|sle|sge|ult|ugt|ule|uge", "lt|gt|le|ge"

COMPARISONS = [
    *rules(
        "(icmp ult x 1) -> (icmp eq x 0)",
        "(icmp ugt x 0) -> (icmp ne x 0)",
        "(icmp sle x c) -> (icmp slt x (sub nsw c -1))",
        "(icmp sge x c) -> (icmp sgt x (add nsw c -1))",
        "(icmp ule x c) -> (icmp ult x (add nuw c 1))",
        "(icmp uge x c) -> (icmp ugt x (sub nuw c 1))",
        # Of extended values.
        "(icmp eq (zext|sext p) 0) -> (not p)",
        f"(icmp {_ANY} (sext x) (sext y)) -> (icmp {_ANY} x y)",
        f"(icmp {_ANY} (sext x) c) -> (icmp {_ANY} x (trunc nsw c))",
        f"(icmp {_UNSIGNED} (zext x) (zext y)) -> (icmp {_UNSIGNED} x y)",
        f"(icmp {_UNSIGNED} (zext x) c) -> (icmp {_UNSIGNED} x (trunc nuw c))",
        *(
            f"(icmp s{order} (zext x) {wide}) -> (icmp u{order} x {narrow})"
            for order in _ORDER.split("|")
            for wide, narrow in (("(zext y)", "y"), ("c", "(trunc nuw c)"))
        ),
        # Of sums.
        "(icmp eq|ne (add once x c) d) -> (icmp eq|ne x (sub d c))",
        "(icmp eq|ne (xor once x c) d) -> (icmp eq|ne x (xor d c))",
        "(icmp eq|ne (sub|xor x y) 0) -> (icmp eq|ne x y)",
        "(icmp eq|ne (add|xor once x y) x) -> (icmp eq|ne y 0)",
        "(icmp eq|ne (add once x z) (add once y z)) -> (icmp eq|ne x y)",
        "(icmp slt|sgt (add once nsw x c) d) -> (icmp slt|sgt x (sub nsw d c))",
        "(icmp ult|ugt (add once nuw x c) d) -> (icmp ult|ugt x (sub nuw d c))",
        "(icmp slt|sgt (sub once nsw x y) 0) -> (icmp slt|sgt x y)",
        "(icmp slt|sle (add once nsw x z) (add once nsw y z)) -> (icmp slt|sle x y)",
        # Of sizes in bytes and in elements.
        f"(icmp {_ANY} (ashr exact x c) (ashr exact y c)) -> (icmp {_ANY} x y)",
        f"(icmp {_ANY} (shl nsw x c) (shl nsw y c)) -> (icmp {_ANY} x y)",
        f"(icmp {_ANY} (ashr exact x c) d) -> (icmp {_ANY} x (shl nsw d c))",
        f"(icmp {_SIGNED} (shl once nsw x c) d) -> (icmp {_SIGNED} x (ashr exact d c))",
    ),
    *rule(f"(icmp {_SIGNED} (sdiv exact x c) d) -> (icmp {_SIGNED} x (mul nsw d c))", _is_positive),
    *rule("(icmp eq|ne (mul nsw x c) 0) -> (icmp eq|ne x 0)", when=_is_positive),
    *rule("(zext (icmp ne x 0)) -> x", when=_is_zero_or_one),
]


def _range_tests(sign: str) -> list[Rule]:
    """Two tests of one value become one, since what lies below the range wraps around."""
    above, below = f"(icmp {sign}gt x c)", f"(icmp {sign}lt x d)"
    inside = "(icmp ult (add x (not c)) (add d (not c)))"
    outside = "(icmp ugt (sub x d) (sub c d))"

    def is_ascending(c: IntegerConstant, d: IntegerConstant) -> bool:
        return c.signed < d.signed if sign == "s" else c.value < d.value

    both = ("and {} {}", "select {} {} false", "select {1} {0} false")
    either = ("or {} {}", "select {} true {}", "select {1} true {0}")
    return [
        *(Rule(f"({form.format(above, below)}) -> {inside}", is_ascending) for form in both),
        *(
            Rule(f"({form.format(above, below)}) -> {outside}", lambda c, d: is_ascending(d, c))
            for form in either
        ),
    ]


LOGIC = [
    *_range_tests("s"),
    *_range_tests("u"),
    *rules(
        "(and (not x) (not y)) -> (not (or x y))",
        "(or (not x) (not y)) -> (not (and x y))",
        "(or|xor (and once x z) (and once y z)) -> (and (or|xor x y) z)",
        "(or (and x c) (and x d)) -> (and x (or c d))",
    ),
]


def _extrema(sign: str) -> list[Rule]:
    """The test may be against the neighbor of a constant, because it was made strict."""
    least, most = f"{sign}min", f"{sign}max"

    def precedes(d: IntegerConstant, c: IntegerConstant) -> bool:
        return d.signed + 1 == c.signed if sign == "s" else d.value + 1 == c.value

    def follows(d: IntegerConstant, c: IntegerConstant) -> bool:
        return precedes(c, d)

    less = f"{sign}lt|{sign}le"
    return [
        *rule(f"(select (icmp {less} x y) x y) -> ({least} x y)", when=_is_integer),
        *rule(f"(select (icmp {less} x y) y x) -> ({most} x y)", when=_is_integer),
        *rule(f"(select (icmp {sign}lt x c) x d) -> ({least} x d)", when=precedes),
        *rule(f"(select (icmp {sign}lt x c) d x) -> ({most} x d)", when=precedes),
        *rule(f"(select (icmp {sign}gt x c) x d) -> ({most} x d)", when=follows),
        *rule(f"(select (icmp {sign}gt x c) d x) -> ({least} x d)", when=follows),
        *rule(
            f"({least}|{most} ({least}|{most} x c) d) -> ({least}|{most} x ({least}|{most} c d))"
        ),
    ]


SELECTS = [
    *_extrema("s"),
    *_extrema("u"),
    *rules(
        "(select (icmp slt x 0) (sub 0 x) x) -> (smax x (sub 0 x))",
        "(select (icmp sgt x 0|-1) x (sub 0 x)) -> (smax x (sub 0 x))",
        "(select p 1 0) -> (zext p)",
        "(select p -1 0) -> (sext p)",
        "(select p (select p x y) z) -> (select p x z)",
        "(select p x (select p y z)) -> (select p x z)",
    ),
    # Among truth values, the place of the constant is what makes a select an `and` or an `or`.
    *rule("(select (not p) x y) -> (select p y x)", when=lambda x: x.type != BOOLEAN),
]

COMBINATIONS = [
    *(SUMS + PRODUCTS + POWERS_OF_TWO + SHIFTS),
    *(CASTS + UNPACKING + COMPARISONS + LOGIC + SELECTS),
]

"""The rules that make nothing new. `patterns` explains them; the first that applies wins.

A rule names every flag that it depends on, so it holds in any dialect. The tests run each integer
rule on all inputs of up to four bits, poison and undef included, and each float rule on the
special numbers, so a new rule needs no test of its own.
"""

from looppm.fold.bounds import bounds_of
from looppm.fold.comparisons import compare, implies
from looppm.fold.integers import trailing_zeros
from looppm.fold.lanes import common_lane, in_every_lane
from looppm.fold.patterns import rule, rules
from looppm.ir import IntegerConstant, IntegerType, Value
from looppm.ir.poison import is_well_defined


def _is_integer(x: Value) -> bool:
    return isinstance(x.type.scalar, IntegerType)


def _is_boolean(x: Value) -> bool:
    return isinstance(x.type.scalar, IntegerType) and x.type.scalar.width == 1


def _is_covered(x: Value, y: Value) -> bool:
    """Whether every bit that `x` may have is one that `y` must have."""
    certain = bounds_of(y).certain
    return certain != 0 and bounds_of(x).possible & ~certain == 0


def _is_smaller_in_magnitude(x: Value, y: Value) -> bool:
    a, b = bounds_of(x), bounds_of(y)
    return max(-a.low, a.high) < max(b.low, -b.high)


def _is_never_zero(y: Value) -> bool:
    return bounds_of(y).unsigned_low > 0


def _add_up_to_zero(y: Value, z: Value) -> bool:
    lanes = common_lane(y), common_lane(z)
    return in_every_lane(lambda a, b: IntegerConstant(a.type, a.value + b.value).value == 0, *lanes)


def _masks_out_left_shift(c: Value, d: Value) -> bool:
    return in_every_lane(lambda amount, mask: mask.value.bit_length() <= amount.value, c, d)


def _masks_out_right_shift(c: Value, d: Value) -> bool:
    def is_clear(amount: IntegerConstant, mask: IntegerConstant) -> bool:
        return trailing_zeros(mask.value, mask.type.width) + amount.value >= mask.type.width

    return in_every_lane(is_clear, c, d)


def _sets_whole_mask(c: Value, d: Value) -> bool:
    return in_every_lane(lambda bits, mask: not mask.value & ~bits.value, c, d)


def _shifts_too_far(x: Value, y: Value) -> bool:
    return bounds_of(y).unsigned_low >= bounds_of(x, depth=0).width


def _shifts_out_every_one(x: Value, y: Value) -> bool:
    return bounds_of(x).unsigned_high.bit_length() <= bounds_of(y).unsigned_low


_INTEGER = "add|sub|mul|udiv|sdiv|urem|srem|and|or|xor|shl|lshr|ashr|umin|umax|smin|smax"
_PREDICATE = "eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge"

# Poison spreads. Undef may be chosen: to be zero, say, or to equal the other operand.
UNDEFINED = rules(
    f"({_INTEGER} x poison) -> poison",
    "(sub|udiv|sdiv|urem|srem|shl|lshr|ashr poison x) -> poison",
    f"(icmp {_PREDICATE} x poison) -> poison",
    "(trunc|zext|sext poison) -> poison",
    "(udiv|sdiv|urem|srem x 0|undef) -> poison",
    "(shl|lshr|ashr x undef) -> poison",
    "(add|sub|xor x undef) -> undef",
    "(sub undef x) -> undef",
    "(mul|and|umin x undef) -> 0",
    "(or|umax x undef) -> -1",
    "(smin x undef) -> MIN",
    "(smax x undef) -> MAX",
    "(udiv|sdiv|urem|srem|shl|lshr|ashr undef x) -> 0",
    "(icmp eq|ne x undef) -> undef",
    "(icmp ult|ugt|slt|sgt x undef) -> false",
    "(icmp ule|uge|sle|sge x undef) -> true",
    "(trunc undef) -> undef",
    "(zext|sext undef) -> 0",
) + rule("(freeze x) -> x", when=lambda x: is_well_defined(x))

ARITHMETIC = [
    *rules(
        "(add|sub x 0) -> x",
        "(add (sub x y) y) -> x",
        "(add x (not x)) -> -1",
        "(add (xor x MIN) MIN) -> x",
        "(sub x x) -> 0",
        "(sub (add x y) y) -> x",
        "(sub x (sub x y)) -> y",
        "(sub (add x y) (add y x)) -> 0",
        "(sub nuw 0 x) -> 0",
        "(mul x 0) -> 0",
        "(mul x 1) -> x",
        "(mul (sub 0 x) -1) -> x",
        "(sub 0 (mul x -1)) -> x",
        "(mul (udiv|sdiv exact x y) y) -> x",
    ),
    *rule("(add|sub (add|sub x y) z) -> x", when=_add_up_to_zero),
]

DIVISION = [
    *rules(
        "(udiv|sdiv|urem|srem 0 x) -> 0",
        "(udiv|sdiv x 1) -> x",
        "(udiv|sdiv x x) -> 1",
        "(udiv (mul nuw x y) y) -> x",
        "(sdiv (mul nsw x y) y) -> x",
        "(sdiv (sub nsw 0 x) x) -> -1",
        "(sdiv x (sub nsw 0 x)) -> -1",
        "(udiv (urem x y) y) -> 0",
        "(sdiv (srem x y) y) -> 0",
        "(urem|srem x 1) -> 0",
        "(srem x -1) -> 0",
        "(urem|srem x x) -> 0",
        "(srem x (sub 0 x)) -> 0",
        "(srem (sub 0 x) x) -> 0",
        "(urem (mul|shl nuw y x) y) -> 0",
        "(srem (mul|shl nsw y x) y) -> 0",
        "(urem|srem (urem|srem x y) y) -> (urem|srem x y)",
    ),
    *rule("(udiv x y) -> 0", when=lambda x, y: compare("ult", x, y)),
    *rule("(urem x y) -> x", when=lambda x, y: compare("ult", x, y)),
    *rule("(sdiv x y) -> 0", when=_is_smaller_in_magnitude),
    *rule("(srem x y) -> x", when=_is_smaller_in_magnitude),
]

SHIFTS = [
    *rule("(shl|lshr|ashr x y) -> poison", when=_shifts_too_far),
    *rules(
        "(shl|lshr|ashr x 0) -> x",
        "(shl|lshr|ashr 0 x) -> 0",
        "(ashr -1 x) -> -1",
        "(lshr|ashr x x) -> 0",
        "(shl (lshr|ashr exact x y) y) -> x",
        "(lshr (shl nuw x y) y) -> x",
        "(ashr (shl nsw x y) y) -> x",
    ),
    *rule("(lshr|ashr x y) -> 0", when=_shifts_out_every_one),
    *rule("(shl|lshr|ashr x y) -> x", when=_is_boolean),
    *rule("(ashr (sext x) y) -> (sext x)", when=_is_boolean),
]

BITWISE = [
    *rules(
        "(and x 0) -> 0",
        "(and x -1) -> x",
        "(or x -1) -> -1",
        "(or|xor x 0) -> x",
        "(and|or x x) -> x",
        "(xor x x) -> 0",
        "(and x (not x)) -> 0",
        "(or|xor x (not x)) -> -1",
        "(and x (or x y)) -> x",
        "(or x (and x y)) -> x",
        "(and|or x (and|or x y)) -> (and|or x y)",
        "(xor (xor x y) y) -> x",
        "(and x (not (or x y))) -> 0",
        "(or x (not (and x y))) -> -1",
        "(and (or x y) (or x (not y))) -> x",
        "(or|xor (and x y) (and x (not y))) -> x",
        "(or (xor|and x y) (or x y)) -> (or x y)",
        "(or (and x (not y)) (xor x y)) -> (xor x y)",
    ),
    *rule("(and x y) -> 0", when=lambda x, y: not bounds_of(x).possible & bounds_of(y).possible),
    *rule("(and x y) -> x", when=_is_covered),
    *rule("(or x y) -> y", when=_is_covered),
    # Bounds lump the lanes of a vector together. These look at each by itself.
    *rule("(and (shl x c) d) -> 0", when=_masks_out_left_shift),
    *rule("(and (lshr x c) d) -> 0", when=_masks_out_right_shift),
    *rule("(and (or x c) d) -> d", when=_sets_whole_mask),
]

MINIMA_AND_MAXIMA = [
    *rules(
        "(umin|umax|smin|smax x x) -> x",
        "(umin|umax|smin|smax x (umin|umax|smin|smax x y)) -> (umin|umax|smin|smax x y)",
        "(umin x (umax x y)) -> x",
        "(umax x (umin x y)) -> x",
        "(smin x (smax x y)) -> x",
        "(smax x (smin x y)) -> x",
    ),
    *rule("(umin x y) -> x", when=lambda x, y: compare("ule", x, y)),
    *rule("(umax x y) -> x", when=lambda x, y: compare("uge", x, y)),
    *rule("(smin x y) -> x", when=lambda x, y: compare("sle", x, y)),
    *rule("(smax x y) -> x", when=lambda x, y: compare("sge", x, y)),
]

CASTS = rules(
    "(trunc (zext|sext x)) -> x",
    "(zext (trunc nuw x)) -> x",
    "(sext (trunc nsw x)) -> x",
)

# Comparisons with a constant that the bounds decide, such as x <= MAX, need no rule.
COMPARISONS = [
    *rules(
        "(icmp eq|ule|sle x x) -> true",
        "(icmp ne|ult|slt x x) -> false",
        "(icmp eq|uge|sle x true) -> x",
        "(icmp ne|ugt|slt x false) -> x",
        "(icmp eq (not x) false) -> x",
        "(icmp ne (not x) true) -> x",
        "(icmp ne|ugt|sgt (zext x) 0) -> x",
        "(icmp eq|uge|sge (zext x) 1) -> x",
        "(icmp ne|ugt|slt (sext x) 0) -> x",
        "(icmp eq|uge|sle (sext x) -1) -> x",
        "(icmp ule (and|umin|lshr|udiv|urem x y) x) -> true",
        "(icmp ugt (and|umin|lshr|udiv|urem x y) x) -> false",
        "(icmp uge (or|umax x y) x) -> true",
        "(icmp ult (or|umax x y) x) -> false",
        "(icmp uge (add nuw x y) x) -> true",
        "(icmp ult (add nuw x y) x) -> false",
        "(icmp sle (smin x y) x) -> true",
        "(icmp sgt (smin x y) x) -> false",
        "(icmp sge (smax x y) x) -> true",
        "(icmp slt (smax x y) x) -> false",
        "(icmp ult|ule|ne (urem x y) y) -> true",
        "(icmp uge|ugt|eq (urem x y) y) -> false",
    ),
    *rule("(icmp ne (add|sub|xor x y) x) -> true", when=_is_never_zero),
    *rule("(icmp eq (add|sub|xor x y) x) -> false", when=_is_never_zero),
    *rule("(icmp sgt|sge (add nsw x y) x) -> true", when=lambda y: bounds_of(y).low > 0),
    *rule("(icmp slt|sle (add nsw x y) x) -> false", when=lambda y: bounds_of(y).low > 0),
    *rule("(icmp slt|sle (add nsw x y) x) -> true", when=lambda y: bounds_of(y).high < 0),
    *rule("(icmp sgt|sge (add nsw x y) x) -> false", when=lambda y: bounds_of(y).high < 0),
    *rule("(icmp slt|sle (sub nsw x y) x) -> true", when=lambda y: bounds_of(y).low > 0),
    *rule("(icmp sgt|sge (sub nsw x y) x) -> false", when=lambda y: bounds_of(y).low > 0),
]

# `select x y false` is an `and` that ignores y, poison or not, when x is false; likewise for `or`.
LOGIC = [
    *rule("(and x y) -> x", when=lambda x, y: implies(x, y) is True),
    *rule("(and x y) -> false", when=lambda x, y: implies(x, y) is False),
    *rule("(or x y) -> y", when=lambda x, y: implies(x, y) is True),
    *rule("(or x y) -> true", when=lambda x, y: implies(x, y, holds=False) is True),
    *rule("(select x y false) -> x", when=lambda x, y: implies(x, y) is True),
    *rule("(select x y false) -> false", when=lambda x, y: implies(x, y) is False),
    *rule("(select x true y) -> x", when=lambda x, y: implies(x, y, holds=False) is False),
    *rule("(select x true y) -> true", when=lambda x, y: implies(x, y, holds=False) is True),
]

SELECTS = [
    *rules(
        "(select poison x y) -> poison",
        "(select true|undef x y) -> x",
        "(select false x y) -> y",
        "(select p x x) -> x",
        "(select p x poison) -> x",
        "(select p poison x) -> x",
        "(select p true|p false|p) -> p",
        "(select p p true) -> true",
        "(select p false p) -> false",
        "(select p (select p x y) y) -> (select p x y)",
        "(select p x (select p x y)) -> (select p x y)",
    ),
    # Undef may be any value, but it is not poison.
    *rule("(select p x undef) -> x", when=lambda x: is_well_defined(x)),
    *rule("(select p undef x) -> x", when=lambda x: is_well_defined(x)),
    # Equal pointers may still point into different objects.
    *rule("(select (icmp eq x y) x y) -> y", when=_is_integer),
    *rule("(select (icmp ne x y) x y) -> x", when=_is_integer),
]

INTEGER_RULES = [
    *(UNDEFINED + ARITHMETIC + DIVISION + SHIFTS + BITWISE + MINIMA_AND_MAXIMA),
    *(CASTS + COMPARISONS + LOGIC + SELECTS),
]

# Without flags, x + 0.0 is not x, which may be -0.0; and x - x is not 0.0, since x may be infinite.
FLOAT_RULES = rules(
    "(fadd|fsub|fmul|fdiv|frem x poison) -> poison",
    "(fsub|fdiv|frem poison x) -> poison",
    "(fadd|fsub|fmul|fdiv|frem x nan|undef) -> nan",
    "(fsub|fdiv|frem nan|undef x) -> nan",
    "(fneg (fneg x)) -> x",
    "(fadd x -0.0) -> x",
    "(fadd nsz x 0.0) -> x",
    "(fadd nnan x (fneg x)) -> 0.0",
    "(fadd reassoc nsz (fsub x y) y) -> x",
    "(fsub x 0.0) -> x",
    "(fsub nsz x -0.0) -> x",
    "(fsub -0.0 (fneg x)) -> x",
    "(fsub nsz 0.0 (fneg x)) -> x",
    "(fsub nnan x x) -> 0.0",
    "(fsub reassoc nsz (fadd x y) y) -> x",
    "(fsub reassoc nsz x (fsub x y)) -> y",
    "(fmul|fdiv x 1.0) -> x",
    "(fmul|fdiv (fneg x) -1.0) -> x",
    "(fmul nnan nsz x 0.0|-0.0) -> 0.0",
    "(fmul reassoc nnan nsz (fdiv x y) y) -> x",
    "(fdiv nnan nsz 0.0|-0.0 x) -> 0.0",
    "(fdiv nnan x x) -> 1.0",
    "(fdiv nnan (fneg x) x) -> -1.0",
    "(fdiv nnan x (fneg x)) -> -1.0",
    "(fdiv reassoc nnan (fmul x y) y) -> x",
    "(frem nnan 0.0|-0.0 x) -> 0.0|-0.0",
    "(fcmp true x y) -> true",
    "(fcmp false x y) -> false",
    "(fcmp oeq|one|olt|ole|ogt|oge|ord x nan|undef) -> false",
    "(fcmp ueq|une|ult|ule|ugt|uge|uno x nan|undef) -> true",
    "(fcmp ueq|ule x x) -> true",
    "(fcmp one|olt x x) -> false",
    "(fcmp oeq|ole nnan x x) -> true",
    "(fcmp une|ult nnan x x) -> false",
    "(fcmp ord nnan x y) -> true",
    "(fcmp uno nnan x y) -> false",
    "(fcmp ogt x inf) -> false",
    "(fcmp ule x inf) -> true",
    "(fcmp olt x -inf) -> false",
    "(fcmp uge x -inf) -> true",
    "(fptrunc (fpext x)) -> x",
)

BITCAST_RULES = rules(
    "(bitcast x) -> x",
    "(bitcast (bitcast x)) -> x",
    "(bitcast poison|undef) -> poison|undef",
)

RULES = INTEGER_RULES + FLOAT_RULES + BITCAST_RULES

"""Every rule in the tables is sound, and applies to something. A new rule is found by itself."""

import inspect
import math
import operator
import re
from functools import cache, partial
from itertools import product

import pytest

from looppm.fold import floats, literals, simplify
from looppm.fold.combinations import COMBINATIONS
from looppm.fold.expressions import Expression
from looppm.fold.patterns import CONSTANT_VARIABLES, rule
from looppm.fold.rewrites import (
    BITCAST_REWRITES,
    FLOAT_REWRITES,
    INTEGER_REWRITES,
    REWRITES,
    rewrite,
)
from looppm.fold.rules import BITCAST_RULES, FLOAT_RULES, INTEGER_RULES, RULES
from looppm.fold.subject import subject_of
from looppm.ir import BOOLEAN, FloatType, Instruction, IntegerConstant, IntegerType, LocalValue
from support.semantics import FLAGS, PREDICATES, assert_refines

WIDTHS = range(1, 5)


def typings(term, width, allowed=WIDTHS):
    """Each way to give the operands of `term` widths, as (term, width, typed operands)."""
    choices = {
        "": [()],
        "icmp": [(each, each) for each in allowed if width == 1],
        "select": [(1, width, width)],
        "trunc": [(each,) for each in allowed if each > width],
        **dict.fromkeys(("zext", "sext"), tuple((each,) for each in allowed if each < width)),
    }
    for widths in choices.get(term.opcode, [(width,) * len(term.operands)]):
        for operands in product(*map(partial(typings, allowed=allowed), term.operands, widths)):
            yield term, width, operands


def leaves(typed):
    term, width, operands = typed
    return [leaf for each in operands for leaf in leaves(each)] if operands else [(term, width)]


@cache
def unknown(name, width):
    return LocalValue(IntegerType(width), name)


@cache
def samples(name, width):
    """Values for a variable that a condition looks into."""
    type = IntegerType(width)
    values = [unknown(name, width), *(IntegerConstant(type, n) for n in range(2**width))]
    if name in CONSTANT_VARIABLES:
        return values[1:]
    if width > 1:
        values += [Instruction(cast, type, [unknown(name, 1)]) for cast in ("zext", "sext")]
        return [*values, Instruction("or", type, [values[-2], IntegerConstant(type, 2)])]
    a, b = unknown("a", 2), unknown("b", 2)
    pairs = [(a, b), (b, a), *((a, IntegerConstant(a.type, n)) for n in range(4))]
    tests = [Instruction("icmp", type, pair, predicate=p) for p in PREDICATES for pair in pairs]
    return values + tests


def build(typed, values, extra_flags):
    term, width, operands = typed
    if term.is_literal:
        return literals.constant_named(term.text, IntegerType(width))
    if term.text not in values:
        operands = [build(each, values, extra_flags) for each in operands]
        flags = term.flags | extra_flags.get(term.text, frozenset())
        values[term.text] = Instruction(
            term.opcode, IntegerType(width), operands, flags=flags, predicate=term.predicate
        )
    return values[term.text]


def instances(rule, pattern, widths):
    """Instructions of the form `pattern`.

    A flag that the rule does not ask for only adds poison to the left side, so the one place
    where it can do harm is the part that becomes the result.
    """
    examined = inspect.signature(rule.condition).parameters if rule.condition else ()
    examined = {*examined, *CONSTANT_VARIABLES}
    is_reused = rule.result.text in rule.pattern.text
    flag_sets = [(), *([flag] for flag in FLAGS.get(rule.result.opcode, ()) if is_reused)]
    for typed in (each for width in widths for each in typings(pattern, width, widths)):
        found = leaves(typed)
        variables = {term.text: width for term, width in found if not term.is_literal}
        if any(variables.get(term.text, width) != width for term, width in found):
            continue
        if any(term.text in ("true", "false") and width > 1 for term, width in found):
            continue
        choices = [
            samples(name, width) if name in examined else [unknown(name, width)]
            for name, width in variables.items()
        ]
        for flags, *chosen in product(flag_sets, *choices):
            values = dict(zip(variables, chosen, strict=True))
            yield build(typed, values, {rule.result.text: frozenset(flags)})


def made(value):
    """`value`, with instructions for its expressions."""
    if not isinstance(value, Expression):
        return value
    operands, predicate = map(made, value.operands), value.predicate
    return Instruction(value.opcode, value.type, operands, flags=value.flags, predicate=predicate)


def check(rule, widths=WIDTHS):
    applications = 0
    for instruction in instances(rule, rule.pattern, widths):
        if result := rule.apply(rule.pattern, subject_of(instruction)):
            assert_refines(made(result), instruction)
            applications += 1
    assert applications, "the rule never applies"


@pytest.mark.parametrize("rule", INTEGER_RULES, ids=lambda rule: rule.text)
def test_an_integer_rule_holds_for_all_narrow_inputs(rule):
    check(rule)


@pytest.mark.parametrize("rule", INTEGER_REWRITES, ids=lambda rule: rule.text)
def test_an_integer_rewrite_holds_for_all_narrow_inputs(rule):
    variables = {term for term, _ in leaves(next(typings(rule.pattern, 1))) if not term.is_literal}
    check(rule, {4: (1, 2), 3: (1, 2, 3)}.get(len(variables), WIDTHS))


@pytest.mark.parametrize("rule", COMBINATIONS, ids=lambda rule: rule.text)
def test_a_combination_holds_for_all_narrow_inputs(rule):
    variables = set(re.findall(r"\b[a-z]\b", rule.pattern.text))
    check(rule, (1, 2, 3) if len(variables) > 2 else WIDTHS)


@pytest.mark.parametrize(
    "text",
    [
        "(udiv (mul x y) y) -> x",
        "(sdiv (sub 0 x) x) -> -1",
        "(select p x undef) -> x",
        "(select p (or p y) p) -> (or p y)",
        "(and x undef) -> undef",
        "(sub 0 (sdiv x c)) -> (sdiv x (sub 0 c))",
        "(sdiv (sub 0 x) (sub 0 y)) -> (sdiv x y)",
        "(sdiv (sub nsw 0 x) (sub nsw 0 y)) -> (sdiv x y)",
        "(shl x 1) -> (add x x)",
        "(add nsw (add nsw x c) d) -> (add nsw x (add c d))",
        "(icmp ult (zext x) c) -> (icmp ult x (trunc c))",
    ],
)
def test_a_wrong_rule_is_caught(text):
    with pytest.raises(AssertionError, match=" with "):
        check(*rule(text))


def test_simplify_finds_each_rule_in_every_order():
    for each in (each for each in INTEGER_RULES if each.condition is None):
        for order in each.pattern.orders():
            for instruction in instances(each, order, (1, 2)):
                if each.apply(order, subject_of(instruction)):
                    assert_refines(simplify(instruction), instruction)


def test_no_table_escapes_these_tests():
    assert RULES == INTEGER_RULES + FLOAT_RULES + BITCAST_RULES
    assert REWRITES == INTEGER_REWRITES + FLOAT_REWRITES + BITCAST_REWRITES


def test_the_rules_of_simplify_make_nothing_new():
    for each in RULES:
        assert each.result.is_literal or each.result.text in each.pattern.text


def test_a_rewrite_drops_promises_and_keeps_only_shared_permissions():
    x, two = LocalValue(DOUBLE), floats.from_number(DOUBLE, 2.0)
    inner = Instruction("fmul", DOUBLE, [x, two], flags=frozenset({"reassoc", "nnan"}))
    outer = Instruction("fmul", DOUBLE, [inner, two], flags=frozenset({"reassoc", "nnan", "nsz"}))
    result = rewrite(subject_of(outer))
    assert (result.opcode, result.flags) == ("fmul", {"reassoc"})
    assert result.operands == (x, floats.from_number(DOUBLE, 4.0))
    assert list(x.users) == [inner]


# Floating point

DOUBLE = FloatType("double", 64)
ORDINARY = [1.0, -1.0, 0.5, -4.0]
SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan, 1e308, 0.1]
OPERATIONS = {**floats.OPERATIONS, "fneg": operator.neg, "xor": operator.xor}


def value_of(term, numbers):
    """The number that a term gives, or None for poison."""
    if term.is_literal:
        named = {"poison": None, "undef": math.nan, "true": True, "false": False}
        return named[term.text] if term.text in named else float(term.text)
    if not term.opcode:
        return numbers[term.text]
    operands = [value_of(operand, numbers) for operand in term.operands]
    if None in operands:
        return None
    is_comparison = term.opcode == "fcmp"
    result = (
        floats.compare(term.predicate, *operands)
        if is_comparison
        else OPERATIONS[term.opcode](*operands)
    )
    return None if "nnan" in term.flags and any(map(math.isnan, [result, *operands])) else result


@pytest.mark.parametrize("rule", FLOAT_REWRITES, ids=lambda rule: rule.text)
def test_a_float_rewrite_holds_wherever_it_applies(rule):
    pattern, applications = rule.pattern, 0
    is_loose = pattern.flags & {"reassoc", "arcp"}
    numbers = ORDINARY if is_loose else ORDINARY + SPECIAL
    names = [name for name in "xyzcd" if name in re.findall(r"\w+", pattern.text)]
    for choice in product(numbers, repeat=len(names)):
        given = dict(zip(names, choice, strict=True))
        constants = {
            name: floats.from_number(DOUBLE, given[name]) for name in "cd" if name in given
        }
        if rule.apply(pattern, subject_of(float_instruction(pattern, constants, pattern.flags))):
            old, new = (value_of(term, given) for term in (pattern, rule.result))
            assert repr(new) == repr(old) or ("nsz" in pattern.flags and new == old), given
            applications += 1
    assert applications


@pytest.mark.parametrize("rule", FLOAT_RULES, ids=lambda rule: rule.text)
def test_a_float_rule_holds_for_special_numbers(rule):
    # To reassociate is to pretend that nothing rounds or overflows.
    numbers = ORDINARY if "reassoc" in rule.pattern.flags else ORDINARY + SPECIAL
    for x, y in product(numbers, repeat=2):
        old, new = (value_of(term, {"x": x, "y": y}) for term in (rule.pattern, rule.result))
        is_equal = repr(new) == repr(old) or ("nsz" in rule.pattern.flags and new == old)
        assert old is None or is_equal, (x, y)


def float_instruction(term, x, flags):
    if term.is_literal:
        return literals.constant_named(term.text, BOOLEAN if term.text == "true" else DOUBLE)
    if not term.opcode:
        return x.setdefault(term.text, LocalValue(DOUBLE))
    operands = [float_instruction(each, x, each.flags) for each in term.operands]
    type = BOOLEAN if term.opcode in ("fcmp", "xor") else DOUBLE
    return Instruction(term.opcode, type, operands, flags=flags, predicate=term.predicate)


@pytest.mark.parametrize("rule", FLOAT_RULES, ids=lambda rule: rule.text)
def test_a_float_rule_applies_only_with_all_its_flags(rule):
    pattern = rule.pattern
    assert simplify(float_instruction(pattern, {}, pattern.flags)) is not None
    for flag in pattern.flags:
        weaker = float_instruction(pattern, {}, pattern.flags - {flag})
        assert rule.apply(pattern, subject_of(weaker)) is None

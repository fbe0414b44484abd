"""Every recipe, on all operands of four bits, and on the floats that are special."""

import math
import operator
from itertools import product
from typing import NamedTuple

import pytest

from looppm import ir
from looppm.bridges import recipes
from support.bridged.interpreter import StopError, exact, wrapped

WIDTH = 4
FLOATS = (0.0, -0.0, 1.5, -1.5, math.inf, -math.inf, math.nan)


class Number(NamedTuple):
    value: int
    type: ir.IntegerType = ir.IntegerType(WIDTH)


def make_integer(meaning, *operands):
    values = [wrapped(getattr(each, "value", each), WIDTH) for each in operands]
    match meaning, values:
        case "like", [_, number]:
            return Number(number)
        case "negation", [condition]:
            return Number(1 - condition)
    meaning = {"both": "and", "either": "or", "differ": "xor"}.get(meaning, meaning)
    return Number(wrapped(int(exact(meaning, values, WIDTH)), WIDTH))


def make_float(meaning, a, b=None):
    match meaning:
        case "negation":
            return not a
        case "either":
            return a or b
        case "fneg":
            return -a
        case "fsub":
            return a - b
    if math.isnan(a) or math.isnan(b):
        return meaning[0] == "u"
    return meaning == "ord" if meaning in ("ord", "uno") else getattr(operator, meaning[1:])(a, b)


def result_of(function, *arguments):
    try:
        return function(*arguments)
    except StopError as trap:
        return str(trap)


def each_recipe(*tables):
    cases = [(meaning, each) for table in tables for meaning in table for each in table[meaning]]
    return pytest.mark.parametrize(("meaning", "recipe"), cases, ids=[name for name, _ in cases])


@each_recipe(recipes.ON_INTEGERS, recipes.ON_POINTERS, recipes.ON_CONDITIONS)
def test_an_integer_recipe_gives_the_same_result_or_trap(meaning, recipe):
    numbers = range(2) if meaning in recipes.ON_CONDITIONS else range(-8, 8)
    others = {"neg": [], "not": []} | {each: [range(WIDTH)] for each in ("shl", "lshr", "ashr")}
    for values in product(numbers, *others.get(meaning, [numbers])):
        operands = list(map(Number, values))
        expected = result_of(make_integer, meaning, *operands)
        assert result_of(recipe, make_integer, *operands) == expected, values


@each_recipe(recipes.ON_FLOATS)
def test_a_float_recipe_gives_the_same_result(meaning, recipe):
    for operands in product(FLOATS, repeat=1 if meaning == "fneg" else 2):
        assert repr(recipe(make_float, *operands)) == repr(make_float(meaning, *operands)), operands

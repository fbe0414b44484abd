"""Scalar evolution against brute force. scripts/sweep_trip_counts.py tries many more shapes.

`Claims.check` runs a loop on all its arguments, and compares the counts, the expression of each
value in each iteration, the exit values, and the code that the expander makes for them.
"""

import itertools
from random import Random

import pytest

from looppm.analyses.scalar_evolution.congruences import first_iteration_where
from looppm.ir import IntegerConstant, IntegerType
from support.counting_loops import (
    FORMS,
    Claims,
    Shape,
    all_shapes,
    analyze,
    random_shape,
    text_of,
)
from support.interpreter import compare
from support.semantics import PREDICATES


@pytest.mark.parametrize("predicate", PREDICATES)
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_every_constant_count_is_exact(predicate, width):
    modulus = 1 << width
    for start, step, bound in itertools.product(range(modulus), repeat=3):
        values = ((start + step * i) % modulus for i in range(modulus))
        hits = (i for i, value in enumerate(values) if compare(predicate, value, bound, width))
        assert first_iteration_where(predicate, start, step, bound, width) == next(hits, None)


def test_an_induction_variable_may_lap_its_bound_very_often():
    count = first_iteration_where("eq", 5, 0x1234567, 4, 64)
    assert (5 + 0x1234567 * count) % 2**64 == 4


@pytest.mark.parametrize("predicate", PREDICATES)
def test_symbolic_counts_hold_for_every_step_flag_and_argument(predicate):
    fixed = {"start": None, "bound": None, "form": "plain", "is_swapped": False}
    for shape in all_shapes(3, predicate=predicate, tests_next=True, is_guarded=False, **fixed):
        Claims(shape).check()


@pytest.mark.parametrize("form", FORMS)
def test_claims_hold_for_a_sample_of_each_form(form):
    random = Random(form)
    for _ in range(8):
        Claims(random_shape(random, 3)._replace(form=form)).check()


@pytest.mark.parametrize(
    ("predicate", "step", "flag"),
    [
        *[("slt", 1, ""), ("ult", 1, ""), ("sgt", -1, ""), ("ugt", -1, ""), ("ne", 3, "")],
        *[("sle", 1, "nsw"), ("ule", 1, "nuw"), ("sge", -2, "nsw"), ("ult", 3, "nuw")],
        ("ne", 2, "nsw"),
    ],
)
def test_the_usual_loops_are_counted(predicate, step, flag):
    claims = Claims(Shape(predicate=predicate, step=step, flag=flag, is_guarded=True))
    assert claims.count.exact is not None
    assert claims.count.maximum is not None
    claims.check()


def test_a_count_follows_an_edit_that_nobody_reported():
    _, evolution = analyze(text_of(Shape(width=8, start=0, bound=10)))
    (loop,) = evolution.forest
    assert evolution.backedge_count(loop).constant == 10
    test = loop.latch.terminator.operands[0]
    test.replace_operand(test.operands[1], IntegerConstant(IntegerType(8), 20))
    assert evolution.backedge_count(loop).constant == 20


def test_long_chains_and_repeated_squaring_stay_small():
    lines = [
        f"%v{n + 1} = mul i64 %w{n}, %w{n}\n%w{n + 1} = add i64 %v{n + 1}, 1" for n in range(600)
    ]
    function, evolution = analyze(
        "\n".join(["define i64 @f(i64 %w0) {", *lines, "ret i64 %w600 }"])
    )
    assert evolution.of(function.entry.terminator.operands[0]).is_small

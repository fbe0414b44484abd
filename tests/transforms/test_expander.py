"""The expander's code computes its expression, cannot trap, and yields no poison of its own."""

import itertools
from random import Random

import pytest

from looppm.analyses.scalar_evolution import Expression
from looppm.analyses.scalar_evolution.atoms import Iteration
from looppm.ir import IntegerConstant, IntegerType
from looppm.transforms.expander import Expander
from support.counting_loops import Shape, analyze, text_of, value_of
from support.interpreter import Interpreter

STRAIGHT = """
    define void @f(i3 %a, i3 %b) {
      %small = urem i3 %b, 3
      ret void
    }"""


def random_expression(random, leaves, algebra):
    """Some coefficients are huge, so that a quotient or extremum needs a wider integer."""
    pool = [*leaves, Expression.number(random.randrange(-4, 5))]
    for _ in range(4):
        first, second = pool[-1] + random.choice(pool), random.choice(pool)
        first *= random.choice((1, 1, -1, 3, 2**30, -(2**61)))
        match random.randrange(4):
            case 0:
                pool.append(first * second)
            case 1:
                pool.append(algebra.extremum(random.random() < 0.5, first, second))
            case 2:
                pool.append(algebra.extend(first.truncated(4), random.random() < 0.5))
            case 3:
                dividend = algebra.extremum(True, first, Expression.number(0))
                pool.append(algebra.quotient(dividend, random.choice(divisors_from(leaves))))
    return pool[-1]


def divisors_from(leaves):
    """The last is positive only thanks to a bound that frozen poison would not keep."""
    return [Expression.number(4), Expression.number(6), -leaves[-1] + 3]


@pytest.mark.parametrize("seed", range(4))
def test_the_code_computes_the_expression_and_tames_poison(seed):
    random, expanded = Random(seed), 0
    for _ in range(20):
        function, evolution = analyze(STRAIGHT)
        (a, b), small = function.arguments, function.entry.first
        readings = [(a, True), (a, False), (b, True), (small, False)]
        leaves = [evolution.exact(value, is_signed=is_signed) for value, is_signed in readings]
        expression = random_expression(random, leaves, evolution.algebra)
        expander, width = Expander(evolution, function.entry.terminator), random.choice((3, 8, 64))
        if expander.obstacle(expression):
            continue
        result = expander.expand(expression, IntegerType(width))
        expanded += 1
        assert not any(each.flags for each in function.entry)
        interpreter = Interpreter(function, frozen=3)
        for arguments in itertools.product([None, *range(8)], repeat=2):
            values = interpreter.run(arguments, 1).values
            bits = result.value if isinstance(result, IntegerConstant) else values[result]
            assert bits is not None
            if None not in arguments:
                assert bits == value_of(expression, values) % (1 << width), expression
    assert expanded > 10


@pytest.mark.parametrize("name", ["i", "sum", "sums"])
def test_an_induction_variable_follows_its_recurrence(name):
    function, evolution = analyze(text_of(Shape(width=4, step=3, predicate="ne")))
    (loop,) = evolution.forest
    original = next(phi for phi in loop.header.phis if phi.name == name)
    expander = Expander(evolution, loop.preheader.terminator)
    phi = expander.induction_variable(evolution.of(original), original.type, loop)
    trace = Interpreter(function).run([5, 2], 100).trace
    seen = [values for block, values in trace if block is loop.header]
    assert len(seen) == 16
    assert [values[phi] for values in seen] == [values[original] for values in seen]


def test_only_what_may_be_poison_is_frozen_and_only_once():
    function, evolution = analyze("define void @f(i8 %a, i8 %b, i8 noundef %c) { ret void }")
    a, b, c = map(evolution.of, function.arguments)
    expander = Expander(evolution, function.entry.terminator, trusted=[function.arguments[1]])
    expander.expand(a * a + a * b + c, IntegerType(8))
    frozen = [each.operands[0] for each in function.entry if each.opcode == "freeze"]
    assert frozen == [function.arguments[0]]


def test_an_iteration_cannot_be_computed_outside_its_loop():
    function, evolution = analyze(text_of(Shape()))
    (loop,) = evolution.forest
    iteration = Expression.of_atom(Iteration(loop))
    assert "needs an induction variable" in Expander(evolution, function.entry.terminator).obstacle(
        iteration
    )
    assert Expander(evolution, loop.latch.terminator).obstacle(iteration) is None


def test_a_quotient_that_fits_no_integer_is_refused():
    function, evolution = analyze("define void @f(i128 %a) { ret void }")
    a = evolution.exact(function.arguments[0], is_signed=False)
    third = evolution.algebra.quotient(a * a, Expression.number(3))
    assert "more bits" in Expander(evolution, function.entry.terminator).obstacle(third)

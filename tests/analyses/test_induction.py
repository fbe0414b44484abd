"""`standard.induction`, on examples, and against running small loops on all their arguments."""

from random import Random

import pytest

import looppm
from looppm.analyses import Induction
from looppm.ir import IntegerConstant
from looppm.loops.standard import StandardAnalyses
from support.counting_loops import (
    Shape,
    analyze,
    arguments_of,
    most_blocks,
    random_shape,
    text_of,
    value_of,
)
from support.interpreter import Interpreter, compare
from support.semantics import signed


def only_loop(text):
    function, evolution = analyze(text)
    (loop,) = evolution.forest
    return loop, Induction(evolution), {each.name: each for each in function.instructions()}


def loop_with(body, *, test="icmp slt i32 %next, %n", targets="label %loop, label %exit"):
    return only_loop(f"""
        declare i32 @llvm.smax.i32(i32, i32)
        define void @f(ptr %a, i32 %n, i32 %m) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %s = phi i32 [ 7, %entry ], [ %s.next, %loop ]
          %address = getelementptr inbounds i32, ptr %a, i32 %i
          %x = load i32, ptr %address
          {body}
          %next = add nsw i32 %i, 1
          %more = {test}
          br i1 %more, {targets}
        exit:
          ret void
        }}""")


SUM = "%s.next = add i32 %s, %x"


def test_phis_are_induction_variables_or_carried():
    loop, induction, named = loop_with(SUM)
    (i,) = induction.variables(loop)
    assert (i.value, i.start.constant, i.step.constant, i.is_basic) == (named["i"], 0, 1, True)
    assert induction.carried(loop) == [named["s"]]
    address = induction.variable(named["address"], loop)
    assert (address.step.constant, address.is_basic, address.step_type.width) == (4, False, 64)
    assert induction.variable(named["x"], loop) is None
    assert induction.variable(loop.function.arguments[0], loop) is None


def test_a_step_need_not_be_constant():
    loop, induction, named = loop_with("%s.next = add i32 %s, %m")
    variable = induction.variable(named["s"], loop)
    assert variable.step.constant is None
    assert variable.may_wrap(is_signed=True)
    assert induction.reductions(loop) == []
    assert induction.reduction(named["s"], loop).operation == "add"


def test_an_exit_test_reads_the_same_however_it_is_written():
    loop, induction, named = loop_with(
        SUM, test="icmp sle i32 %n, %next", targets="label %exit, label %loop"
    )
    test = induction.counted(loop).test
    assert (test.variable.value, test.predicate, test.bound.name) == (named["next"], "slt", "n")
    assert test.bound_index == 0


def test_a_bound_that_the_loop_loads_is_none():
    loop, induction, _ = loop_with(SUM, test="icmp slt i32 %next, %x")
    (test,) = induction.exit_tests(loop)
    assert (test.bound, test.backedge_count, induction.counted(loop)) == (None, None, None)
    assert "not known when it starts" in induction.obstacle_to_counting(loop)


def test_a_loop_with_two_exits_has_two_tests_and_is_not_counted():
    text = text_of(Shape(form="two exits")).replace(
        "label %preheader, label %skip", "label %preheader, label %preheader"
    )
    loop, induction, _ = only_loop(text)
    assert len(induction.exit_tests(loop)) == 2
    assert "exactly one exit" in induction.obstacle_to_counting(loop)


def test_answers_follow_edits():
    loop, induction, named = loop_with(SUM)
    assert induction.counted(loop).trips.constant is None
    named["more"].set_operand(1, IntegerConstant(named["i"].type, 10))
    counted = induction.counted(loop)
    assert (counted.trips.constant, counted.last_value(*counted.variables).constant) == (10, 9)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (SUM, [("add", 0)]),
        ("%s.next = sub i32 %s, %x", [("add", 0)]),
        ("%s.next = mul i32 %x, %s", [("mul", 1)]),
        ("%s.next = call i32 @llvm.smax.i32(i32 %s, i32 %x)", [("smax", -(1 << 31))]),
        (
            "%c = icmp eq i32 %x, 0\n%t = or i32 %s, %i\n%s.next = select i1 %c, i32 %s, i32 %t",
            [("or", 0)],
        ),
        ("%s.next = sub i32 %x, %s", []),
        ("%s.next = add i32 %s, %s", []),
        ("%t = add i32 %s, %x\n%s.next = mul i32 %t, 3", []),
        (f"{SUM}\nstore i32 %s.next, ptr %a", []),
        ("%t = add i32 %s, %x\n%s.next = add i32 %x, 1", []),
    ],
)
def test_reductions(body, expected):
    loop, induction, _ = loop_with(body)
    assert [(each.operation, each.identity) for each in induction.reductions(loop)] == expected


def test_a_function_pass_gets_it_from_standard():
    steps = []

    @looppm.function_pass("steps")
    def find_steps(function, analyses):
        standard = StandardAnalyses.fetch(function, analyses)
        (loop,) = standard.loops
        steps.extend(each.step.constant for each in standard.induction.variables(loop))
        return looppm.PreservedAnalyses.all()

    looppm.run(find_steps, looppm.llvm.parse(text_of(Shape(step=2))))
    assert steps == [2, -1]


def headers_in_runs(shape, loop):
    """For each run that ends, the values after each time through the header."""
    interpreter = Interpreter(loop.function)
    for arguments in arguments_of(shape):
        run = interpreter.run(arguments, most_blocks(shape))
        seen = [values for block, values in run.trace if block is loop.header]
        if run.ending == "returned" and seen:
            yield seen


def test_variables_and_exit_tests_agree_with_every_run():
    random, counted_runs, unwrapped = Random(0), 0, 0
    for _ in range(120):
        shape = random_shape(random, 3)
        loop, induction, named = only_loop(text_of(shape))
        variables = list(filter(None, (induction.variable(named[n], loop) for n in ("i", "next"))))
        safe = [(v, s) for v in variables for s in (True, False) if not v.may_wrap(is_signed=s)]
        counted = induction.counted(loop)
        unwrapped += len(safe)
        for seen in headers_in_runs(shape, loop):
            for iteration, values in enumerate(seen):
                for each in variables:
                    assert values[each.value] in (None, value_of(each.at(iteration), values))
                for each, is_signed in safe:
                    if (bits := values[each.value]) is not None:
                        number = signed(bits, each.step_type.width) if is_signed else bits
                        exact = each.without_wrapping(is_signed=is_signed)
                        assert value_of(exact, values, iteration) == number, shape
            if counted:
                counted_runs += 1
                assert value_of(counted.trips, seen[0]) == len(seen), shape
            if counted and (test := counted.test) and test.bound:
                for values in seen:
                    bound = (
                        test.bound.value
                        if isinstance(test.bound, IntegerConstant)
                        else values[test.bound]
                    )
                    left, width = values[test.variable.value], test.variable.step_type.width
                    assert compare(test.predicate, left, bound, width) == (values is not seen[-1])
    assert counted_runs > 150
    assert unwrapped > 50


def test_a_comparison_turns_at_its_turning_point():
    random, found = Random(1), 0
    for _ in range(120):
        shape = random_shape(random, 3)._replace(form="plain")
        predicate = random.choice(("slt", "sle", "sgt", "sge", "ult", "uge", "eq"))
        comparison = f"%early = icmp {predicate} i3 %i, {random.choice(('%a', '%b', 1))}"
        text = text_of(shape).replace("%sums.next = ", f"{comparison}\n%sums.next = ")
        loop, induction, named = only_loop(text)
        if turn := induction.turning_point(named["early"], loop):
            found += 1
            for seen in headers_in_runs(shape, loop):
                for iteration, values in enumerate(seen):
                    is_before = iteration < value_of(turn.iteration, values)
                    assert values[named["early"]] in (None, is_before == turn.outcome_before), text
    assert found > 15

"""Loops that wrap around, reversed with the editing tools and run on all their arguments."""

from random import Random

import pytest

import looppm
from looppm.analyses import Induction
from looppm.ir import IntegerConstant, IntegerType
from looppm.loops import Expander, set_recurrence, set_trip_count
from support.counting_loops import Shape, analyze, arguments_of, most_blocks, random_shape, text_of
from support.interpreter import Interpreter


def rotated(shape):
    shown = "call void @use(ptr %i)" if shape.form == "pointer" else "call void @use(i3 %i, i3 %j)"
    return text_of(shape).replace("br label %latch", f"{shown}\nbr label %latch")


def unrotated(shape):
    return f"""
        define void @f(i3 %a, i3 %b) {{
        entry:
          br label %loop
        loop:
          %i = phi i3 [ %a, %entry ], [ %next, %body ]
          %more = icmp {shape.predicate} i3 %i, {"%b" if shape.bound is None else shape.bound}
          br i1 %more, label %body, label %exit
        body:
          call void @use(i3 %i)
          %next = add {shape.flag} i3 %i, {shape.step}
          br label %loop
        exit:
          ret void
        }}"""


def reverse(loop, evolution):
    counted = Induction(evolution).counted(loop)
    if counted is None:
        return False
    expand = Expander(evolution, loop.preheader.terminator).expand
    trips = expand(counted.trips, IntegerType(32))
    recurrences = [
        (
            each,
            expand(counted.last_value(each), each.value.type),
            expand(-each.step, each.step_type),
        )
        for each in counted.variables
    ]
    set_trip_count(counted, trips)
    for recurrence in recurrences:
        set_recurrence(*recurrence)
    return True


@pytest.mark.parametrize("make_text", [rotated, unrotated])
def test_a_reversed_loop_shows_the_same_values_backward(make_text):
    random, compared = Random(0), 0
    for _ in range(80):
        shape = random_shape(random, 3)
        shape = shape if make_text is rotated else shape._replace(form="plain")
        text = "declare void @use(...)\n" + make_text(shape)
        old, (new, evolution) = analyze(text)[0], analyze(text)
        if not reverse(*evolution.forest, evolution):
            continue
        looppm.run("verify", looppm.llvm.parse(str(new.module)))
        interpreters = Interpreter(old), Interpreter(new)
        for arguments in arguments_of(shape):
            expected, actual = (each.run(arguments, most_blocks(shape)) for each in interpreters)
            if expected.ending == "returned" and None not in expected.observed:
                compared += 1
                assert actual.ending == "returned", (text, arguments)
                assert actual.calls == expected.calls[::-1], (text, arguments)
    assert compared > 150


def test_the_loop_is_still_counted_with_its_new_trip_count():
    _, evolution = analyze(text_of(Shape()))
    (loop,), induction = evolution.forest, Induction(evolution)
    set_trip_count(induction.counted(loop), IntegerConstant(IntegerType(32), 5))
    assert induction.counted(loop).trips.constant == 5


def test_a_count_of_zero_takes_a_rotated_loop_full_circle():
    _, evolution = analyze(text_of(Shape()))
    (loop,), induction = evolution.forest, Induction(evolution)
    set_trip_count(induction.counted(loop), IntegerConstant(IntegerType(3), 0))
    assert induction.counted(loop).trips.constant == 8


def test_a_derived_variable_has_no_recurrence_to_set():
    _, evolution = analyze(text_of(Shape(tests_next=True)))
    (test,) = Induction(evolution).exit_tests(*evolution.forest)
    with pytest.raises(ValueError, match="needs a header phi"):
        set_recurrence(test.variable, test.bound, test.bound)

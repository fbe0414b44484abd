"""Loops of three-bit integers, split at their turning points and run on all their arguments."""

import itertools
from random import Random

import pytest

import looppm
from examples.passes.split_bounds import split_bounds
from looppm.analyses.scalar_evolution import Expression
from looppm.loops import split_iterations
from looppm.observe import Checker, VerifyEach
from looppm.testing import as_llvm, nest
from support.interpreter import Interpreter

ORDERINGS = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def random_loop(random, is_rotated):
    predicate = random.choice([*ORDERINGS, "ne"])
    top = f"%more = icmp {predicate} i3 %i, %b  br i1 %more, label %body, label %exit"
    bottom = f"%more = icmp {predicate} i3 %next, %b  br i1 %more, label %loop, label %exit"
    return f"""
        declare void @use(...)
        define void @f(i3 %a, i3 %b, i3 %m) {{
        entry:
          br label %loop
        loop:
          %i = phi i3 [ %a, %entry ], [ %next, %latch ]
          %previous = phi i3 [ 0, %entry ], [ %i, %latch ]
          {"br label %body" if is_rotated else top}
        body:
          %turns = icmp {random.choice(ORDERINGS)} i3 %i, %m
          br i1 %turns, label %then, label %latch
        then:
          call void @use(i3 %i, i3 %previous)
          br label %latch
        latch:
          %next = add {random.choice(["", "nsw", "nuw"])} i3 %i, {random.choice([1, 1, -1, 2, -3])}
          {bottom if is_rotated else "br label %loop"}
        exit:
          call void @use(i3 %previous)
          ret void
        }}"""


@pytest.mark.parametrize("is_rotated", [True, False])
def test_a_split_loop_does_the_same(is_rotated):
    random, compared = Random(0), 0
    for _ in range(30):
        text = random_loop(random, is_rotated)
        old, new = looppm.llvm.parse(text), looppm.llvm.parse(text)
        looppm.run(split_bounds, new, listeners=[VerifyEach(), Checker(quiet=True)])
        if "loop.first" not in str(new):
            continue
        interpreters = [Interpreter(each.functions["f"]) for each in (old, new)]
        for arguments in itertools.product(range(8), repeat=3):
            expected = interpreters[0].run(arguments, 40)
            if expected.ending == "returned" and None not in expected.observed:
                actual = interpreters[1].run(arguments, 60)
                compared += 1
                assert (actual.ending, actual.calls) == ("returned", expected.calls), text
    assert compared > 500


def test_a_loop_that_is_not_counted_is_refused():
    @looppm.loop_pass("split")
    def split(loop, analyses, standard, updater):
        split_iterations(loop, Expression.number(1), standard, updater)

    with pytest.raises(looppm.ContractError, match=r"not known .* Ask obstacle_to_splitting"):
        looppm.run(split, as_llvm(nest("a")))

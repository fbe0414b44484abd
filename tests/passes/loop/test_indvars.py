"""indvars and loop-deletion on small loops that wrap around, each run on all its arguments."""

from collections import Counter
from random import Random

import pytest

import looppm
from looppm.ir import IntegerConstant
from support.counting_loops import arguments_of, most_blocks, random_shape, text_of
from support.interpreter import Interpreter
from support.semantics import PREDICATES

PIPELINES = ["loop(indvars,loop-deletion)", "loop(loop-rotate),loop(indvars,indvars)"]
KINDS = ("widened", "when the loop is left", "leaves the loop", "equals", "deleted", "back edge")


def random_loop(random, width=3):
    """A counting loop that shows things computed from a variable, or else only returns one."""
    shape = random_shape(random, width)
    if random.random() < 0.5:
        shape = shape._replace(step=random.choice((1, -1)))
    type, pick = f"i{width}", random.choice
    variables = ["%j"] if shape.form == "pointer" else ["%i", "%next", "%j"]
    others = [*variables, 1, 2, -1, *(() if shape.form == "pointer" else ("%a", "%b"))]
    lines = f"""
        %derived = {pick(("add", "sub", "mul"))} {pick(("", "nsw", "nuw"))} {type} \
            {pick(variables)}, {pick(others)}
        %wide = {pick(("sext", "zext"))} {type} {pick(variables)} to i8
        %extended = {pick(("sext", "zext", "zext nneg"))} {type} %derived to i8
        %test = icmp {pick(PREDICATES)} {type} {pick([*variables, "%derived"])}, {pick(others)}
        %part = {pick(("sdiv", "srem", "udiv", "urem"))} {type} {pick(variables)}, {pick((2, 3))}
    """
    if random.random() < 0.7:
        lines += f"call void (...) @use(i8 %wide, i8 %extended, i1 %test, {type} %part)\n"
    result = pick([*variables, "%derived", "%sum", "%sum.next", "%sums.next"])
    text = text_of(shape).replace("%sums.next = ", f"{lines}%sums.next = ")
    text = text.replace("[ %sums.next, %latch ]\n          ret", f"[ {result}, %latch ]\nret")
    return shape, text + "\ndeclare void @use(...)"


def check_loops(pipeline, seeds, width=3):
    """Compare each loop before and after, and count the kinds of remark."""
    kinds = Counter()

    def count(event):
        if isinstance(event, looppm.events.Remark) and not event.is_declined:
            kinds.update(kind for kind in KINDS if kind in event.message)

    for seed in seeds:
        shape, text = random_loop(Random(seed), width)
        before, after = looppm.llvm.parse(text), looppm.llvm.parse(text)
        looppm.run(f"{pipeline},verify", after, listeners=[count])
        old, new = (Interpreter(module.functions["f"]) for module in (before, after))
        for arguments in arguments_of(shape):
            expected, case = old.run(arguments, most_blocks(shape)), (seed, arguments)
            if expected.ending == "returned":
                actual = new.run(arguments, 2 * most_blocks(shape))
                assert actual.ending == "returned", case
                pairs = zip(expected.observed, actual.observed, strict=True)
                assert all(first in (None, second) for first, second in pairs), case
            elif expected.ending == "endless" and not shape.flag and shape.form != "pointer":
                assert new.run(arguments, most_blocks(shape)).ending == "endless", case
    return kinds


def test_the_same_values_are_seen_equally_often():
    kinds = check_loops(PIPELINES[0], range(120))
    assert all(kinds[kind] >= 3 for kind in KINDS), kinds


def test_the_same_holds_after_rotation_and_on_a_second_run():
    assert check_loops(PIPELINES[1], range(120, 160))["widened"] >= 3


THREE_TIMES = """
declare void @use(i32)
define i32 @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}
"""


@pytest.mark.parametrize("bound", [2, 5])
@pytest.mark.parametrize("claim", ["all", "loop_standard"])
@pytest.mark.parametrize("later", ["indvars,loop-unroll-full", "loop-unroll-full"])
def test_a_bound_that_is_changed_in_silence_leaves_no_stale_trip_count(bound, claim, later):
    @looppm.loop_pass("rebound")
    def rebound(loop, analyses, standard, updater):
        assert standard.scalar_evolution.backedge_count(loop).constant == 2  # Now it is cached.
        (test,) = loop.latch.terminator.operands
        test.set_operand(1, IntegerConstant(test.operands[1].type, bound))
        return getattr(looppm.PreservedAnalyses, claim)()

    module = looppm.llvm.parse(THREE_TIMES)
    looppm.run(f"loop(rebound,{later})", module, passes=[rebound])
    run = Interpreter(module.functions["f"]).run([], 100)
    assert (run.calls, run.result) == ([[i] for i in range(bound)], bound)
    assert str(module).count("call void @use") == bound

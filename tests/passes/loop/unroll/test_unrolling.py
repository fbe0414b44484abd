"""Random counting loops do the same before and after unrolling, with the checker listening."""

import cProfile
import itertools
import random

import pytest

import looppm
from looppm.observe import Checker, VerifyEach
from support import counting_loops
from support.interpreter import Interpreter

FULL = "loop(loop-unroll-full)"
PIPELINES = [
    FULL,
    "loop(loop-rotate,loop-unroll-full)",
    "loop-unroll",
    "loop-unroll<count=2>",
    "loop-unroll<count=3>",
    "loop-unroll<count=2;no-runtime>",
    "loop(loop-rotate),loop-unroll<count=4>",
]
MOST_BLOCKS = 400


def random_nest(rng, depth):
    """Loops whose variables are tested at the top, in the block after it, or at the bottom.

    Each has a sum that it hands to the next, and may be left early, even to the end of the nest.
    """
    lines, results = ["entry:"], []
    total = _random_loop(rng, "x", depth, "entry", "%a", ["%a", "%b"], lines, results)
    results.append(f"[ {total}, %x.exit ]")
    lines += ["br label %end", "end:", f"%result = phi i5 {', '.join(results)}", "ret i5 %result"]
    return "\n".join(["declare void @see(i5)", "define i5 @f(i5 %a, i5 %b) {", *lines, "}"])


def _random_loop(rng, name, depth, source, total, known, lines, results):
    def number(*constants):
        return rng.choice([*constants, *constants, *known])

    place, step = rng.choice(["head", "test", "latch"]), rng.choice([1, 1, 1, 2, -1])
    start, bound = number(0, 1), number(0, 2, 3, 6, 12)
    if step < 0:
        start, bound = bound, start
    predicate = rng.choice(["sgt", "ugt", "ne"] if step < 0 else ["slt", "ult", "sle", "ne"])
    exits = [f"[ %@.{'seen' if place != 'latch' else 'sum.next'}, %@.{place} ]"]

    def end(block, variable, following):
        if block != place:
            return [f"br label %@.{following}"]
        test = f"%@.more = icmp {predicate} i5 {variable}, {bound}"
        return [test, f"br i1 %@.more, label %@.{following}, label %@.exit"]

    def emit(*new):
        lines.extend(line.replace("@.", f"{name}.") for line in new)

    emit(
        "br label %@.head",
        "@.head:",
        f"%@.i = phi i5 [ {start}, %{source} ], [ %@.next, %@.latch ]",
    )
    emit(f"%@.sum = phi i5 [ {total}, %{source} ], [ %@.sum.next, %@.latch ]")
    carried = rng.choice(["%@.i", "%@.sum", "%@.old", "%b"])
    emit(f"%@.old = phi i5 [ 7, %{source} ], [ {carried}, %@.latch ]")
    emit("%@.seen = add i5 %@.sum, %@.old", "call void @see(i5 %@.seen)")
    emit(*end("head", "%@.i", "test"), "@.test:", *end("test", "%@.i", "body"), "@.body:")
    total, block = f"%{name}.seen", f"{name}.body"
    for inner in (f"{name}{n}" for n in range(rng.choice([1, 1, 2]) if depth > 1 else 0)):
        outer = [*known, f"%{name}.i", f"%{name}.i"]
        total = _random_loop(rng, inner, depth - 1, block, total, outer, lines, results)
        block = f"{inner}.exit"
    left, relation = rng.choice(["%@.i", "%@.i", total]), rng.choice(["eq", "ne", "sgt", "ugt"])
    target = rng.choice(["@.aside", "@.aside", "@.exit", "end"])
    emit(f"%@.odd = icmp {relation} i5 {left}, {number(0, 1, 5, 11)}")
    emit(f"br i1 %@.odd, label %{target}, label %@.latch")
    if target == "@.aside":
        emit("@.aside:", "call void @see(i5 %@.i)", "br label %@.latch")
    else:
        (results if target == "end" else exits).append(f"[ {total}, %{block} ]")
    emit("@.latch:", f"%@.next = add {rng.choice(['', 'nsw'])} i5 %@.i, {step}")
    emit(f"%@.sum.next = xor i5 {total}, %@.i", *end("latch", "%@.next", "head"))
    emit("@.exit:", f"%@.last = phi i5 {', '.join(exits)}")
    return f"%{name}.last"


def unroll(pipeline, module):
    """What the unrolling passes say that they did."""
    done = []

    def note(event):
        if isinstance(event, looppm.events.Remark) and not event.is_declined:
            done.append(event.message)

    looppm.run(pipeline, module, listeners=[note, VerifyEach(), Checker(quiet=True)])
    return done


def check(text, pipeline, inputs, most_blocks):
    """A run that ends must end alike, and one that is cut short must begin alike."""
    original, module = looppm.llvm.parse(text), looppm.llvm.parse(text)
    done = unroll(pipeline, module)
    before, after = (Interpreter(each.functions["f"]) for each in (original, module))
    for arguments in inputs if done else ():
        old = before.run(arguments, most_blocks)
        if old.ending == "undefined" or (old.ending == "endless" and not old.calls):
            continue
        new = after.run(arguments, most_blocks * (3 if old.ending == "returned" else 1))
        where = f"{pipeline} on {arguments}:\n{text}"
        if old.ending == "returned":
            assert (new.ending, len(new.calls)) == ("returned", len(old.calls)), where
            assert old.result in (new.result, None), where
        assert all(a in (b, [None]) for a, b in zip(old.calls, new.calls, strict=False)), where
    return done


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_loops_that_wrap_and_overflow_keep_their_results(pipeline):
    rng, done = random.Random(pipeline), []
    for _ in range(40):
        shape = counting_loops.random_shape(rng, 4)
        inputs = counting_loops.arguments_of(shape)
        inputs = rng.sample(inputs, min(len(inputs), 16))
        done += check(counting_loops.text_of(shape), pipeline, inputs, 50)
    assert any(message.startswith("unrolled") for message in done)


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_nests_of_every_shape_make_the_same_calls(pipeline):
    rng, done = random.Random(pipeline), []
    for depth in [1] * 16 + [2] * 4:
        inputs = rng.sample(list(itertools.product([*range(10), 15, 16, 31], repeat=2)), 6)
        done += check(random_nest(rng, depth), pipeline, inputs, MOST_BLOCKS)
    assert any(message.startswith("unrolled") for message in done)


@pytest.mark.parametrize("predicate", ["eq", "ne", "slt", "sge", "ugt", "ule"])
def test_peeling_settles_a_comparison_at_either_end(predicate):
    done = []
    for (start, step), number in itertools.product([(0, 1), (11, -1)], [0, 1, 2, 10, 11, 12]):
        text = f"""
            declare void @see(i1)
            define i5 @f() {{
            entry:
              br label %loop
            loop:
              %i = phi i5 [ {start}, %entry ], [ %next, %loop ]
              %odd = icmp {predicate} i5 %i, {number}
              call void @see(i1 %odd)
              %next = add i5 %i, {step}
              %more = icmp ne i5 %next, {start + 12 * step}
              br i1 %more, label %loop, label %exit
            exit:
              ret i5 %i
            }}"""
        done += check(text, "loop(loop-unroll-full<threshold=20>)", [()], MOST_BLOCKS)
    assert {"peeled 1 iteration", "peeled the last iteration"} <= set(done)


def test_the_work_for_each_loop_does_not_grow_with_the_loop_around_it():
    def calls_for(count):
        loops = "".join(
            f"""
            before{n}:
              br label %loop{n}
            loop{n}:
              %i{n} = phi i32 [ 0, %before{n} ], [ %next{n}, %loop{n} ]
              %next{n} = add i32 %i{n}, 1
              %more{n} = icmp slt i32 %next{n}, 2
              br i1 %more{n}, label %loop{n}, label %before{n + 1}"""
            for n in range(count)
        )
        back = f"before{count}:\n br label %before0"
        module = looppm.llvm.parse(f"define void @f() {{\n br label %before0 {loops}\n{back}\n}}")
        with cProfile.Profile() as profile:
            looppm.run(FULL, module)
        assert "%more" not in str(module)
        return sum(entry.callcount for entry in profile.getstats())

    assert calls_for(120) < 4.4 * calls_for(30)

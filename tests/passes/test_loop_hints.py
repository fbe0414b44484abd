"""What the passes make of a loop's hints, and which hints the loops that result are given."""

import re

import pytest

import looppm
from looppm.analyses import LoopAnalysis, loop_facts
from looppm.llvm.metadata import attached

# The first store carries a dependence and the second does not; %square is invariant.
LOOP = """
define void @f(ptr noalias %a, ptr noalias %b, i64 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %here = getelementptr inbounds i32, ptr %a, i64 %i
  %there = getelementptr inbounds i32, ptr %a, i64 %next
  %old = load i32, ptr %here
  store i32 %old, ptr %there
  %square = mul i32 %x, %x
  %place = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %square, ptr %place
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
"""
THIRD_ITERATION_DIFFERS = LOOP.replace(
    "%square = mul i32 %x, %x",
    "%early = icmp slt i64 %i, 3\n  %square = select i1 %early, i32 %x, i32 0",
)


def hint(name, *operands):
    return "!{" + ", ".join([f'!"llvm.loop.{name}"', *operands]) + "}"


def with_hints(*hints, text=LOOP):
    return looppm.llvm.parse(f"{text}!0 = distinct !{{{', '.join(['!0', *hints])}}}\n")


def loops_of(module):
    found = []

    @looppm.function_pass("collect")
    def collect(function, analyses):
        found.extend(analyses.get_result(LoopAnalysis, function))
        return looppm.PreservedAnalyses.all()

    looppm.run(collect, module)
    return found


def hints_after(pipeline, module):
    """The hints of each loop by its name, once they have been written and read again."""
    looppm.run(pipeline, module)
    loops = loops_of(looppm.llvm.parse(str(module)))
    identifiers = [attached(loop.latch.terminator.metadata, "!llvm.loop") for loop in loops]
    assert len(set(identifiers)) == len(loops)
    return {
        loop.name: {k: n for k, n in loop_facts.hints_of(loop).items() if "looppm." not in k}
        for loop in loops
    }


@pytest.mark.parametrize(
    ("given", "is_hoisted"),
    [
        ('!{!"llvm.licm.disable"}', False),
        ('!{!"llvm.licm.disable", i1 false}', True),
        (hint("licm.disable"), True),
        (hint("licm_versioning.disable"), True),
        (hint("disable_nonforced"), True),
        (hint("unroll.followup_all", '!{!"llvm.licm.disable"}'), True),
    ],
)
def test_only_its_own_hint_stops_licm(given, is_hoisted):
    assert looppm.run("licm", with_hints(given)).are_all_preserved != is_hoisted


@pytest.mark.parametrize(
    ("given", "transformation", "is_disabled", "is_forced"),
    [
        ([], "unroll", False, False),
        ([hint("unroll.count", "i32 1")], "unroll", True, False),
        ([hint("unroll.count", "i32 2"), hint("unroll.count", "i32 1")], "unroll", False, True),
        ([hint("unroll.full"), hint("unroll.disable")], "unroll", True, False),
        ([hint("disable_nonforced"), hint("unroll.enable")], "unroll", False, True),
        ([hint("disable_nonforced"), hint("unroll.runtime.disable")], "unroll", True, False),
        ([hint("disable_nonforced", "i1 false")], "unroll", False, False),
        ([hint("isdistributed", "i32 1")], "distribute", True, False),
        ([hint("vectorize.enable", "i1 true"), hint("isvectorized")], "vectorize", True, False),
    ],
)
def test_what_is_forbidden_and_what_is_asked_for(given, transformation, is_disabled, is_forced):
    (loop,) = loops_of(with_hints(*given))
    assert loop_facts.is_disabled(loop, transformation) == is_disabled
    assert loop_facts.is_forced(loop, transformation) == is_forced


@pytest.mark.parametrize("transformation", ["licm", "unroll", "distribute", "vectorize", "mine"])
def test_a_disabled_transformation_stays_so_in_the_output(transformation):
    module = with_hints()
    loop_facts.disable(*loops_of(module), transformation)
    assert loop_facts.is_disabled(*loops_of(looppm.llvm.parse(str(module))), transformation)


def test_without_followups_only_the_unrolled_loop_inherits():
    given = (
        hint("mustprogress"),
        hint("unroll.count", "i32 4"),
        hint("estimated_trip_count", "i32 40"),
    )
    assert hints_after("loop-unroll", with_hints(*given)) == {
        "loop": {"mustprogress": 1, "estimated_trip_count": 10, "unroll.disable": 1},
        "loop.epil": {"unroll.disable": 1},
    }


def test_followups_of_unrolling_replace_the_hints():
    module = with_hints(
        hint("mustprogress"),
        hint("unroll.count", "i32 4"),
        hint("unroll.followup_all", hint("all")),
        hint("unroll.followup_unrolled", hint("first", "i32 2"), hint("odd, {name")),
        hint("unroll.followup_remainder", hint("second")),
    )
    assert hints_after("loop-unroll", module) == {
        "loop": {"all": 1, "first": 2, "odd, {name": 1},
        "loop.epil": {"all": 1, "second": 1},
    }


def test_an_empty_followup_leaves_no_hint():
    module = with_hints(hint("unroll.count", "i32 2"), hint("unroll.followup_unrolled"))
    assert hints_after("loop-unroll", module) == {"loop": {}, "loop.epil": {"unroll.disable": 1}}


def test_distribution_tells_sequential_loops_from_coincident_ones():
    module = with_hints(
        hint("distribute.followup_all", hint("all")),
        hint("distribute.followup_sequential", hint("sequential")),
        hint("distribute.followup_coincident", hint("coincident")),
    )
    assert hints_after("loop-distribute", module) == {
        "loop.part1": {"all": 1, "sequential": 1},
        "loop": {"all": 1, "coincident": 1},
    }


def test_a_chain_of_followups_is_carried_out_in_turn():
    unroll = hint("unroll.count", "i32 2"), hint("unroll.followup_all", hint("last"))
    module = with_hints(hint("distribute.followup_all", *unroll))
    assert list(hints_after("loop-distribute,loop-unroll", module).values()) == [{"last": 1}] * 4


def test_without_followups_distributed_loops_inherit():
    module = with_hints(hint("distribute.enable", "i1 true"), hint("unroll.disable"))
    expected = {"unroll.disable": 1, "isdistributed": 1}
    assert hints_after("loop-distribute", module) == {"loop.part1": expected, "loop": expected}


def test_a_loop_that_is_to_be_jammed_is_unrolled_only_on_request():
    jam = hint("unroll_and_jam.enable")
    assert looppm.run("loop-unroll", with_hints(jam)).are_all_preserved
    assert len(hints_after("loop-unroll", with_hints(jam, hint("unroll.enable")))) == 2


@pytest.mark.parametrize(("before", "after"), [(0, 3), (4, 7), (5, 5), (7, 7)])
def test_at_most_seven_iterations_are_ever_peeled(before, after):
    module = with_hints(hint("peeled.count", f"i32 {before}"), text=THIRD_ITERATION_DIFFERS)
    assert hints_after("loop-unroll-full", module) == {"loop": {"peeled.count": after}}


@pytest.mark.parametrize("tool", [looppm.loops.clone_loop, looppm.loops.peel_loop])
def test_the_tools_keep_the_hints_and_share_no_identifier(tool):
    @looppm.loop_pass("copy")
    def copy(loop, analyses, standard, updater):
        if "copied" in loop.marks:
            return looppm.PreservedAnalyses.all()
        loop.marks.add("copied")
        tool(loop, standard, updater)
        return looppm.PreservedAnalyses.loop_standard()

    found = hints_after(copy, with_hints(hint("mine")))
    assert found
    assert all(each == {"mine": 1} for each in found.values())


def test_identifiers_that_passes_made_and_replaced_are_not_written():
    module = with_hints()
    (loop,) = loops_of(module)
    for number in range(5):
        loop_facts.set_hint(loop, "looppm.mine", number)
    assert len(re.findall("= distinct", str(module))) == 2


# Limits on growth


def flag_tests(count, nested):
    """A loop, or two nested ones, around `count` tests of flags."""
    flags = ", ".join(f"i1 %flag{n}" for n in range(count))
    tests = "".join(
        f"test{n}:\n  br i1 %flag{n}, label %then{n}, label %test{n + 1}\n"
        f"then{n}:\n  call i1 @work(i32 {n})\n  br label %test{n + 1}\n"
        for n in range(count)
    )
    again = "br i1 %again, label %outer, label %exit" if nested else "br label %exit"
    return f"""
declare i1 @work(i32)
define void @f({flags}) {{
entry:
  br label %outer
outer:
  call i1 @work(i32 -1)
  br label %test0
{tests}test{count}:
  %more = call i1 @work(i32 -2)
  br i1 %more, label %test0, label %after
after:
  %again = call i1 @work(i32 -3)
  {again}
exit:
  ret void
}}"""


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("pipeline", ["default", "simple-loop-unswitch<nontrivial>"])
def test_no_loop_gets_more_than_16_versions_however_often_it_is_unswitched(pipeline, nested):
    module = looppm.llvm.parse(flag_tests(8, nested))
    for _ in range(3):
        looppm.run(pipeline, module)
        module = looppm.llvm.parse(str(module))
        assert sum(not loop.children for loop in loops_of(module)) == 16


TRIANGLE = """
declare void @work(i32)
define void @f() {
entry:
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %after ]
  %limit = mul i32 %i, 10
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  call void @work(i32 %j)
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, %limit
  br i1 %j.more, label %inner, label %after, !llvm.loop !0
after:
  %i.next = add i32 %i, 1
  %i.more = icmp ule i32 %i.next, 8
  br i1 %i.more, label %outer, label %exit, !llvm.loop !1
exit:
  ret void
}
!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.full"}
"""


def test_the_allowance_for_unrolling_holds_in_later_runs(mocker):
    mocker.patch("looppm.passes.loop.unroll.cost.HARD_LIMIT", 2000)
    module = looppm.llvm.parse(TRIANGLE)
    left = []
    for _ in range(3):
        looppm.run("loop-unroll-full", module)
        module = looppm.llvm.parse(str(module))
        left.append(len(loops_of(module)))
    assert 0 < left[0] < 8
    assert left == [left[0]] * 3

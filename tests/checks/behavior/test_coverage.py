"""A check of behavior says where it checked nothing, and is quiet otherwise."""

import pytest

import looppm
from looppm.checks import Runner
from looppm.checks.behavior.coverage import CoveredBlock, unreached_changes
from looppm.teach import VerifyBehavior, compare, explore
from support.commands import run
from support.ordering import GUARDED, PROCESS_ID

# The loop runs once for each argument, and `spare` is never called.
OPTIONAL = """
define i32 @spare(i32 %x) {
  %same = add i32 %x, 0
  ret i32 %same
}
define i32 @main(i32 %argc, ptr %argv) {
entry:
  br label %test
test:
  %i = phi i32 [ 1, %entry ], [ %next, %body ]
  %total = phi i32 [ 0, %entry ], [ %sum, %body ]
  %more = icmp slt i32 %i, %argc
  br i1 %more, label %body, label %exit
body:
  %square = mul i32 %argc, %argc
  %sum = add i32 %total, %square
  %next = add i32 %i, 1
  br label %test
exit:
  ret i32 %total
}
"""
COLD = """
define i32 @main(i32 %argc, ptr %argv) {
  %1 = icmp sgt i32 %argc, 1
  br i1 %1, label %cold, label %hot
cold:
  %2 = add i32 %argc, 0
  ret i32 %2
hot:
  %3 = sub i32 %argc, 1
  ret i32 %3
}
"""


def unchecked(pipeline, text, *arguments):
    listener = VerifyBehavior(Runner(arguments=arguments))
    looppm.run(pipeline, looppm.llvm.parse(text), listeners=[listener])
    return listener.unchecked


def test_a_loop_whose_test_ran_but_not_its_body(capsys):
    assert unchecked("licm", OPTIONAL) == {"loop %test in function main": ["licm"]}
    assert "  loop %test in function main, changed by licm\n" in capsys.readouterr().err


def test_it_is_quiet_if_only_unchanged_code_did_not_run(capsys):
    assert unchecked("licm", OPTIONAL, "once") == {}
    assert capsys.readouterr().err == ""


def test_a_function_that_is_never_called():
    assert unchecked("instsimplify", OPTIONAL) == {"function spare": ["instsimplify"]}


def test_a_deleted_loop_that_never_ran():
    text = OPTIONAL.replace("ret i32 %total", "ret i32 0")
    (passes,) = unchecked("loop(loop-rotate,loop-deletion)", text).values()
    assert "loop-deletion" in passes


def test_renumbering_a_block_that_ran_hides_nothing():
    assert unchecked("instsimplify", COLD) == {"block %cold in function main": ["instsimplify"]}


def test_a_loop_that_ran_is_not_named_for_a_block_of_it_that_did_not():
    text = """
    define i32 @main(i32 %argc, ptr %argv) {
    entry:
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %latch ]
      %many = icmp sgt i32 %argc, 9
      br i1 %many, label %rare, label %latch
    rare:
      %unused = add i32 %i, 1
      br label %latch
    latch:
      %next = add i32 %i, 1
      %more = icmp slt i32 %next, 3
      br i1 %more, label %loop, label %exit
    exit:
      ret i32 0
    }"""
    assert unchecked("dce", text) == {"block %rare in function main": ["dce"]}


def test_a_pipeline_that_changes_nothing_says_so():
    status, _, stderr = run("opt", "-passes=dce", "-verify-behavior", stdin=GUARDED)
    assert status == 0
    assert stderr == "looppm: warning: no pass changed the program, so nothing was checked\n"


def test_compare_and_explore_name_what_never_ran():
    module = looppm.llvm.parse(OPTIONAL)
    note = "loop %test in function main was changed but never ran, so it was not checked"
    comparison = compare("dce", "licm", module, cost="executed")
    assert [each.unchecked for each in comparison.outcomes] == [(), (note,)]
    assert f"After B, {note}." in str(comparison)
    assert note in str(explore("dce,licm", module, runner=Runner(), progress=False))


def test_output_that_varies_is_not_blamed_on_a_pipeline():
    module = looppm.llvm.parse(PROCESS_ID)
    outcome, _ = compare("dce", "licm", module, cost="executed").outcomes
    assert not outcome.changes_behavior
    assert "varies between runs" in outcome.unchecked[0]
    with pytest.raises(looppm.InputError, match="no pass can be blamed"):
        compare("dce", "licm", module, runner=Runner())


def test_a_block_that_only_looks_like_a_changed_one_is_not_named():
    def block(text, has_run, loop=None):
        return CoveredBlock("%1", text, has_run, loop, is_in_idle_loop=loop is not None)

    idle = [block("br i1 %2", False, "%4"), block("br label %4", False, "%4"), block("ret", True)]
    before = [block("entry", True), block("br label %3", True), *idle]
    assert list(unreached_changes({"f": before}, {"f": [before[0], *idle]})) == []

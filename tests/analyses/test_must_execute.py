"""Must-execute. Each case is the code between a loop's header phi and the division in its latch."""

import pytest

import looppm
from looppm.analyses.must_execute import MustExecute
from support.small import keeping_all

MODULE = """
declare void @unknown()
define void @f(i32 %n, i1 %c, ptr %p) {attributes} {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %quotient, %latch ]
  {code}
latch:
  %quotient = udiv i32 %i, %n
  br label %loop
exit:
  ret void
}}
"""
INNER = "br label %inner; inner:; {}; br i1 %c, label %body, label %latch; body:; br label %inner"
TWO_ENTRIES = "br i1 %c, label %a, label %b; a:; br label %b; b:; br i1 %c, label %a, label %latch"
CASES = {
    "a guard that rejoins": ("br i1 %c, label %a, label %latch; a:; br label %latch", "", True),
    "an earlier exit": ("br i1 %c, label %exit, label %latch", "", False),
    "an exit that the first iteration passes": (
        "%more = icmp slt i32 %i, 9; br i1 %more, label %latch, label %exit",
        "",
        True,
    ),
    "an exit that the first iteration may take": (
        "%more = icmp slt i32 %i, %n; br i1 %more, label %latch, label %exit",
        "",
        False,
    ),
    "a call that returns": ("call void @unknown() nounwind willreturn; br label %latch", "", True),
    "a call that may throw": ("call void @unknown() willreturn; br label %latch", "", False),
    "a call that may not return": ("call void @unknown() nounwind; br label %latch", "", False),
    "an inner loop that may spin": (INNER.format(""), "", False),
    "an inner loop that must end": (INNER.format(""), "mustprogress", True),
    "an inner loop that may talk to other threads forever": (
        INNER.format("call void @unknown() nounwind willreturn"),
        "mustprogress",
        False,
    ),
    "a cycle with two entries": (TWO_ENTRIES, "", False),
}


@pytest.mark.parametrize(("code", "attributes", "expected"), CASES.values(), ids=CASES)
def test_the_latch_after(code, attributes, expected):
    module = looppm.llvm.parse(MODULE.format(code=code.replace(";", "\n"), attributes=attributes))
    (division,) = (each for each in module.functions["f"].instructions() if each.opcode == "udiv")
    answers = {}

    def ask(loop, *_):
        answers[loop.name] = division in MustExecute(loop)

    looppm.run("loop(ask)", module, passes=[keeping_all(looppm.loop_pass, "ask", ask)])
    assert answers["loop"] is expected

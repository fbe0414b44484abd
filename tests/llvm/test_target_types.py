"""A handle such as `target("dx.RawBuffer")` is like a token: no pass may put it in a phi."""

import pytest

import looppm
from looppm import llvm

HANDLE = 'target("dx.RawBuffer", i32, 1, 0)'
DECLARATIONS = """
declare HANDLE @llvm.make(i32) nounwind willreturn memory(none)
declare void @llvm.use(HANDLE)
"""
LEAVES_A_LOOP = """define void @f(i32 %n, i1 %flag, ptr noalias %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %handle = call HANDLE @llvm.make(i32 %i)
  %again = icmp slt i32 %i, LIMIT
  br i1 %again, label %body, label %exit
body:
  br i1 %flag, label %then, label %latch
then:
  store HANDLE %handle, ptr %a
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  call void @llvm.use(HANDLE %handle)
  ret void
}"""
IN_A_VARIABLE = """define void @f(i32 %n) {
entry:
  %slot = alloca HANDLE
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %again = icmp slt i32 %i, LIMIT
  br i1 %again, label %body, label %exit
body:
  %handle = call HANDLE @llvm.make(i32 %i)
  store HANDLE %handle, ptr %slot
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  %last = load HANDLE, ptr %slot
  call void @llvm.use(HANDLE %last)
  ret void
}"""
PASSES = (
    "lcssa",
    "mem2reg",
    "loop(licm)",
    "loop(loop-rotate)",
    "loop-unroll",
    "loop(loop-strip-mine)",
    "default",
)


def parse(text, type=HANDLE):
    return llvm.parse((text + DECLARATIONS).replace("HANDLE", type))


@pytest.mark.parametrize("passes", PASSES)
@pytest.mark.parametrize("limit", ["3", "1000", "%n"])
@pytest.mark.parametrize("text", [LEAVES_A_LOOP, IN_A_VARIABLE], ids=["value", "variable"])
def test_no_pass_makes_a_phi_of_handles(text, limit, passes):
    module = parse(text.replace("LIMIT", limit))
    looppm.run(f"function({passes},verify)", module)
    assert "phi target" not in str(module)


@pytest.mark.parametrize("type", ['target("spirv.Image")', 'target("dx.Padding", 4)'])
def test_other_target_types_are_ordinary(type):
    module = parse(LEAVES_A_LOOP.replace("LIMIT", "%n"), type)
    looppm.run("function(lcssa,verify)", module)
    assert "phi target" in str(module)


def test_a_phi_of_handles_breaks_a_rule():
    module = parse("define void @f() { br label %b b: %h = phi HANDLE [ poison, %0 ] ret void }")
    ((_, problem),) = module.dialect.problems(module.functions["f"])
    assert "cannot be chosen by a phi" in problem


def test_a_zero_structure_yields_no_zero_handle():
    module = parse("""define HANDLE @f() {
      %handle = extractvalue { HANDLE } zeroinitializer, 0
      ret HANDLE %handle
    }""")
    looppm.run("instsimplify", module)
    assert f"ret {HANDLE} %handle" in str(module)

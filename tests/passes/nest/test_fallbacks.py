"""Interchange and tiling behind tests at run time: either path must leave the same memory."""

import pytest

import looppm
from looppm.observe import Checker, VerifyEach
from support.affine_nests import NestInterpreter

COPY_BY_COLUMNS = """
define void @nest(ptr %a, ptr %b, i64 %n, i64 %m) {
entry:
  br label %columns
columns:
  %j = phi i64 [ 0, %entry ], [ %j.next, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ 0, %columns ], [ %i.next, %rows ]
  %source = getelementptr inbounds [4 x i32], ptr %b, i64 %i, i64 %j
  %target = getelementptr inbounds [4 x i32], ptr %a, i64 %i, i64 %j
  %old = load i32, ptr %source
  %column = trunc i64 %j to i32
  %new = add i32 %old, %column
  store i32 %new, ptr %target
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, %n
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, %m
  br i1 %more.columns, label %columns, label %exit
exit:
  ret void
}
"""
PIPELINES = ["loop(loop-interchange)", "loop(loop-tile<size=2>)"]


def restructured(text, pipeline):
    module = looppm.llvm.parse(text)
    looppm.run(pipeline, module, listeners=[VerifyEach(), Checker(quiet=True)])
    return module


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize(
    ("gap", "columns", "falls_back"),
    [(48, 4, False), (-48, 4, False), (47, 4, True), (-47, 4, True), (12, 4, True), (999, 5, True)],
)
def test_it_falls_back_just_if_bytes_or_rows_overlap(pipeline, gap, columns, falls_back):
    modules = looppm.llvm.parse(COPY_BY_COLUMNS), restructured(COPY_BY_COLUMNS, pipeline)
    arguments = (4096, 4096 + gap, 3, columns)
    before, after = (NestInterpreter(each.functions["nest"]).execute(arguments) for each in modules)
    assert after.memory == before.memory
    assert any("fallback" in block.name for block in after.blocks) == falls_back


def test_a_fallback_is_not_copied_again():
    once = restructured(COPY_BY_COLUMNS, "loop(loop-interchange)")
    assert str(restructured(str(once), "repeat<2>(loop(loop-interchange))")).count("store") == 2


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize(
    ("old", "new"), [("%m) {", "%m) optsize {"), ("ptr %b", "ptr addrspace(3) %b")]
)
def test_there_is_none_in_small_code_or_across_address_spaces(pipeline, old, new):
    text = COPY_BY_COLUMNS.replace(old, new)
    if "addrspace" in new:
        text = text.replace("ptr %source", "ptr addrspace(3) %source")
    assert str(restructured(text, pipeline)) == str(looppm.llvm.parse(text))

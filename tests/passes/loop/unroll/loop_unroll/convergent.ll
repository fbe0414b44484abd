; RUN: looppm opt -passes='loop-unroll' -pass-remarks-missed=unroll -verify-each -verify-analysis-invalidation %s 2>&1 | FileCheck %s
; Threads with different counts would split between the loop and its remainder.
; CHECK:       convergent operation
; CHECK-LABEL: @unknown(
; CHECK:       br i1 %more, label %loop, label %exit
; CHECK-LABEL: @known(
; CHECK-COUNT-8: call void @use
declare void @use(i32) convergent
define void @unknown(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @known() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(indvars<no-widen>)' %s | FileCheck %s
; The option keeps every induction variable narrow.
; CHECK:      %i = phi i32
; CHECK-NEXT: sext i32 %i
target datalayout = "n32:64"

define void @widening_turned_off(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  call void (...) @use(i64 %index)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

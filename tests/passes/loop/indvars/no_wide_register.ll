; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; This machine has no 64-bit registers.
; CHECK:      %i = phi i32
; CHECK-NEXT: sext i32 %i
target datalayout = "n32"

define void @no_wide_register(i32 %n) {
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

; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The sum may wrap, so it is still computed in 32 bits.
; CHECK:      %i = phi i64
; CHECK:      %sum = add i32
; CHECK-NEXT: sext i32 %sum
target datalayout = "n32:64"

define void @wrapping_offset(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  call void (...) @use(i64 %index)
  %sum = add i32 %i, %n
  %far = sext i32 %sum to i64
  call void (...) @use(i64 %far)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; A user of the narrow induction variable gets a truncation.
; CHECK:      %i = phi i64
; CHECK-NEXT: [[NARROW:%.+]] = trunc i64 %i to i32
; CHECK:      @use(i32 [[NARROW]])
target datalayout = "n32:64"

define void @narrow_user(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  call void (...) @use(i64 %index)
  call void (...) @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

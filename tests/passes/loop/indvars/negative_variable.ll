; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The zero extension of a negative number is not its sign extension.
; CHECK:      %i = phi i32
; CHECK-NEXT: zext i32 %i
target datalayout = "n32:64"

define void @negative_variable(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -5, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  call void (...) @use(i64 %index)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

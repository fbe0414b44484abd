; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; Nothing keeps the induction variable from wrapping, which a wide one would not do.
; CHECK:      %i = phi i32
; CHECK-NEXT: sext i32 %i
target datalayout = "n32:64"

define void @wrapping_variable(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  call void (...) @use(i64 %index)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

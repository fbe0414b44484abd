; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; There is no flag, but an induction variable that is below something can take one more step.
; CHECK:      %i = phi i64
; CHECK-NEXT: @use(i64 %i)
target datalayout = "n32:64"

define void @unsigned_variable(i32 %start, i32 %n) {
entry:
  %enters = icmp ult i32 %start, %n
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  call void (...) @use(i64 %index)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

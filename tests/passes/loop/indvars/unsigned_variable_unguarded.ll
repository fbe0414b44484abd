; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The start may be the largest number, and then the first step wraps.
; CHECK:      %i = phi i32
; CHECK-NEXT: zext i32 %i
target datalayout = "n32:64"

define void @unsigned_variable_unguarded(i32 %start, i32 %n) {
entry:
  br label %loop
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

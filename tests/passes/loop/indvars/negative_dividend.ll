; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The induction variable starts below zero, where signed and unsigned division differ.
; CHECK:      sdiv i32 %i, 4
; CHECK-NEXT: srem i32 %i, 128
define void @negative_dividend() {
entry:
  br label %loop
loop:
  %i = phi i32 [ -1, %entry ], [ %next, %loop ]
  %quarter = sdiv i32 %i, 4
  %rest = srem i32 %i, 128
  call void (...) @use(i32 %quarter, i32 %rest)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

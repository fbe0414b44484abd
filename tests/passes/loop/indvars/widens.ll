; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The induction variable cannot wrap, so it counts in 64 bits, and its limit is extended once.
; CHECK:      [[LIMIT:%.+]] = sext i32 %n to i64
; CHECK:      {{^}}loop:
; CHECK-NEXT: %i = phi i64
; CHECK-NEXT: @use(i64 %i)
; CHECK-NEXT: %next = add nsw i64 %i, 1
; CHECK-NEXT: icmp slt i64 %next, [[LIMIT]]
target datalayout = "n32:64"

define void @widens(i32 %n) {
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

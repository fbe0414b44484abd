; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The two induction variables become one, which promises only what both did.
; CHECK:      %i = phi
; CHECK-NEXT: @use(i32 %i, i32 %i)
; CHECK-NEXT: %j.next = add i32 %i, 1
; CHECK-NEXT: icmp slt i32 %j.next, %n
define void @congruent_variables(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  call void (...) @use(i32 %i, i32 %j)
  %j.next = add i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; Induction variables that start apart both stay.
; CHECK:      @use(i32 %i, i32 %j)
define void @different_variables(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 1, %entry ], [ %j.next, %loop ]
  call void (...) @use(i32 %i, i32 %j)
  %j.next = add i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; Both exits are due in the same iteration, so the earlier in the body is the one taken.
; CHECK:      br i1 %hit, label %exit
; CHECK:      br i1 true, label %loop
define void @exit_taken_last() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %hit = icmp eq i32 %i, 99
  br i1 %hit, label %exit, label %latch
latch:
  call void (...) @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

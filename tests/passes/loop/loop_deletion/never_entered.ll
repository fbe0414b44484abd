; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; Effects do not matter in a loop that cannot start.
; CHECK-NOT:  call
; CHECK:      ret void
define void @never_entered(i32 %n) {
entry:
  br i1 false, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void (...) @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

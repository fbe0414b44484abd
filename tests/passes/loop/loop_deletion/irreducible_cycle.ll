; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The cycle inside is no loop of the forest, and may never end.
; CHECK:      br i1 %more, label %loop
define void @irreducible_cycle(i1 %c, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %left, label %right
left:
  br i1 %c, label %right, label %latch
right:
  br label %left
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; With an odd bound the induction variable steps over it, and control may then spin between %left
; and %right
; before anything overflows. So the test need not be what ends the loop.
; CHECK: Loop %loop: Unpredictable backedge-taken count
define void @irreducible_inside(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp sgt i32 %i, 100
  br i1 %is_late, label %left, label %right
left:
  br label %right
right:
  br i1 %is_late, label %left, label %latch
latch:
  %next = add nsw i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; Once the inner loop has gone, the outer one is idle too.
; CHECK:      entry:
; CHECK-NEXT: br label %exit
; CHECK-NOT:  phi
define void @nest(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %loop ], [ %j.next, %inner ]
  %j.next = add nsw i32 %j, 1
  %again = icmp slt i32 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The outer loop is counted, but the inner one may never finish.
; CHECK:      br i1 %again, label %inner
; CHECK:      br i1 %more, label %loop
define void @inner_may_not_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %loop ], [ %j.next, %inner ]
  %j.next = add i32 %j, 2
  %again = icmp ne i32 %j.next, %n
  br i1 %again, label %inner, label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes=adce -S %s | FileCheck %s
; The sum only feeds itself and goes. The loop may never end, so it and its guard stay.
; CHECK:      br i1 %c
; CHECK-NOT:  %sum
; CHECK:      br i1 %more
define void @f(i1 %c, i32 %step) {
entry:
  br i1 %c, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, %i
  %i.next = add i32 %i, %step
  %more = icmp ne i32 %i.next, 7
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

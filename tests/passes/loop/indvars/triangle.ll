; RUN: looppm opt -passes='loop(indvars,loop-deletion)' %s | FileCheck %s
; The inner loop's guard always holds, so the outer loop's sum has a formula too.
; CHECK-NOT:  phi i32 [ 0,
; CHECK:      ret i32 110
define i32 @triangle() {
entry:
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %merged, %latch ]
  %enters = icmp slt i32 0, %i
  br i1 %enters, label %inner, label %latch
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %part = phi i32 [ %sum, %outer ], [ %part.next, %inner ]
  %part.next = add i32 %part, 2
  %j.next = add nsw i32 %j, 1
  %again = icmp slt i32 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %merged = phi i32 [ %sum, %outer ], [ %part.next, %inner ]
  %i.next = add nsw i32 %i, 1
  %more = icmp sle i32 %i.next, 10
  br i1 %more, label %outer, label %exit
exit:
  ret i32 %merged
}

; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; An inner recurrence starts at an outer one.
; CHECK:       %p = getelementptr
; CHECK-NEXT:  --> {{[{][{]}}%a,+,80}<%outer>,+,4}<%loop>
; CHECK:       Loop %loop: backedge-taken count is 19
; CHECK:       Loop %outer: backedge-taken count is 9
define void @f(ptr %a) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %row.next, %latch ]
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  %p = getelementptr inbounds [20 x i32], ptr %a, i64 %row, i64 %i
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 20
  br i1 %more, label %loop, label %latch
latch:
  %row.next = add nsw i64 %row, 1
  %again = icmp slt i64 %row.next, 10
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

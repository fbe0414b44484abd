; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; An induction variable that doubles is no polynomial, and is counted by running the loop.
; CHECK:       %i = phi
; CHECK-NEXT:  --> %i
; CHECK:       Loop %loop: backedge-taken count is 9
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %next = shl i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; The test comes last, so the back edge is taken n - 1 times, or never.
; CHECK:       Loop %loop: backedge-taken count is max((-1 + %n), 0)
; CHECK-NEXT:  Loop %loop: constant max backedge-taken count is 126
define void @f(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp slt i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

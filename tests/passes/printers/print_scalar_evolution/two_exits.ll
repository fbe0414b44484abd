; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; An exit that depends on memory leaves only a maximum.
; CHECK:       Loop %loop: Unpredictable backedge-taken count.
; CHECK-NEXT:  Loop %loop: constant max backedge-taken count is 99
; CHECK-NEXT:  Loop %loop: exit count for %loop: unknown
; CHECK-NEXT:  Loop %loop: exit count for %latch: 99
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %stop = load volatile i1, ptr %a
  br i1 %stop, label %exit, label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

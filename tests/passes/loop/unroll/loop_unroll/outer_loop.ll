; RUN: looppm opt -passes='loop-unroll' -pass-remarks-missed=unroll -verify-each -verify-analysis-invalidation %s 2>&1 | FileCheck %s
; Only the inner loop is worth unrolling.
; CHECK:       it has inner loops
; CHECK-COUNT-8: call void @use
; CHECK:       br i1 %more, label %outer, label %exit
declare void @use(i32)
define void @f(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  call void @use(i32 %j)
  %j.next = add nsw i32 %j, 1
  %again = icmp slt i32 %j.next, 1000
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i, %n
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

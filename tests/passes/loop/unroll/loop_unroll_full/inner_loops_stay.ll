; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; An inner loop that cannot be unrolled is there once for each iteration.
; CHECK:       br i1 %again, label %inner,
; CHECK:       br i1 %again.1, label %inner.1,
; CHECK-NOT:   br i1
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
  %again = icmp slt i32 %j.next, %n
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i, 2
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The copies of the inner loop are visited after the outer one, and now have constant counts.
; CHECK:       call void @use(i32 0)
; CHECK:       call void @use(i32 0)
; CHECK-NEXT:  call void @use(i32 1)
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
  %again = icmp slt i32 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i, 2
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

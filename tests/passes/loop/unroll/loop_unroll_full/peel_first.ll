; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Only the first iteration passes the test, so the loop that is left has none.
; CHECK:       call void @use(i32 1)
; CHECK:       {{^}}loop:
; CHECK-NOT:   icmp eq
; CHECK:       call void @use(i32 0)
declare void @use(i32)
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is = icmp eq i32 %i, 0
  %flag = zext i1 %is to i32
  call void @use(i32 %flag)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Only the last iteration passes the test, so the loop stops one short.
; CHECK:       {{^}}loop:
; CHECK:       call void @use(i32 0)
; CHECK:       icmp ne i32 %next, 999
; CHECK:       call void @use(i32 1)
declare void @use(i32)
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is = icmp eq i32 %i, 999
  %flag = zext i1 %is to i32
  call void @use(i32 %flag)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop-unroll<count=2>' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The count is odd, so it is the first copy that leaves.
; CHECK:       call void @use(i32 %i)
; CHECK:       br i1 %more, label %loop.1, label %exit
; CHECK:       call void @use(i32 %next)
; CHECK-NOT:   br i1
declare void @use(i32)
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1001
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

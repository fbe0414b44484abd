; RUN: looppm opt -passes='loop-unroll' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The count is a multiple of the factor, so one test is enough and nothing remains.
; CHECK-COUNT-8: call void @use
; CHECK-NOT:   call
; CHECK:       br i1 %more.7, label %loop, label %exit, !llvm.loop
; CHECK-NOT:   call
; CHECK:       llvm.loop.unroll.disable
declare void @use(i32)
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

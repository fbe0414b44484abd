; RUN: looppm opt -passes='loop(loop-unroll-full)' -pass-remarks-missed=unroll -verify-each -verify-analysis-invalidation %s 2>&1 | FileCheck %s
; The call must stay a single call.
; CHECK:       must not be copied
; CHECK:       br i1 %more, label %loop, label %exit
declare void @use(i32) noduplicate
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

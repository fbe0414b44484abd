; RUN: looppm opt -passes='loop-unroll<threshold=12>' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Four copies fit below this threshold, and eight do not.
; CHECK-COUNT-4: call void @use
; CHECK-NOT:   call void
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

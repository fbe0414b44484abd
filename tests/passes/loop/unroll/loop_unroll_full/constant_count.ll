; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Each copy knows its iteration, and the induction variable is gone.
; CHECK:       entry:
; CHECK-NEXT:  call void @use(i32 0)
; CHECK-NEXT:  call void @use(i32 1)
; CHECK-NEXT:  call void @use(i32 2)
; CHECK-NOT:   phi
declare void @use(i32)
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

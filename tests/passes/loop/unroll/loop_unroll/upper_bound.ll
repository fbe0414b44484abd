; RUN: looppm opt -passes='loop-unroll' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The loop runs at most three times, so three copies with their tests replace it.
; CHECK:       call void @use(i32 0)
; CHECK:       br i1
; CHECK:       call void @use(i32 1)
; CHECK:       br i1
; CHECK:       call void @use(i32 2)
; CHECK-NOT:   br i1
declare void @use(i32)
define void @f(i32 %n) {
entry:
  %few = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %few
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

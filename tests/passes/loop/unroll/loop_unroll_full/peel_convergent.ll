; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Threads that skip the rest of the loop would not meet the others at a peeled call.
; CHECK-NOT:   .peel
; CHECK:       %is = icmp eq i32 %i, 0
; CHECK-NOT:   .peel
declare void @use(i32) convergent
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

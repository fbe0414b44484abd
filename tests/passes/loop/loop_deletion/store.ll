; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; A store is an effect.
; CHECK:      br i1 %more, label %loop
define void @store(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

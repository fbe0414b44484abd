; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The loop only reads, and it ends.
; CHECK:      entry:
; CHECK-NEXT: br label %exit
; CHECK-NOT:  phi
define void @idle(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

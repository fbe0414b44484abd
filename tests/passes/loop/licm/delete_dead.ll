; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; What nothing uses is deleted, not hoisted.
; CHECK-NOT:  load
; CHECK-NOT:  mul
; CHECK:      ret
define void @delete_dead(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %y = mul i32 %x, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

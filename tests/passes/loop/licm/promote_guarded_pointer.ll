; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The pointer may be invalid unless the guard holds.
; CHECK:      {{^}}then:
; CHECK-NEXT: load
; CHECK:      store
; CHECK:      {{^}}exit:
define void @promote_guarded_pointer(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %old = load i32, ptr %p
  %new = add i32 %old, %i
  store i32 %new, ptr %p
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

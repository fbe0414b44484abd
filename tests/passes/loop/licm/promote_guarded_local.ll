; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; No other thread knows the slot until after the loop, so the exit may store to it.
; CHECK:      {{^}}then:
; CHECK-NOT:  store
; CHECK:      {{^}}exit:
; CHECK:      store
; CHECK-NEXT: call
define void @promote_guarded_local(i32 %n) {
entry:
  %slot = alloca i32
  store i32 0, ptr %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %old = load i32, ptr %slot
  %new = add i32 %old, %i
  store i32 %new, ptr %slot
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  call void @publish(ptr %slot)
  ret void
}

declare void @publish(ptr)

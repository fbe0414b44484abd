; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Another thread may know the slot already, so its store stays under the guard.
; CHECK:      {{^}}then:
; CHECK:      store
; CHECK:      {{^}}exit:
; CHECK-NEXT: ret
define void @promote_published_local(i32 %n) {
entry:
  %slot = alloca i32
  call void @publish(ptr %slot)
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
  ret void
}

declare void @publish(ptr)

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; If the call throws, the caller sees the global but not the stack slot.
; CHECK:      {{^}}loop:
; CHECK:      store i32 %new, ptr @g
; CHECK-NEXT: call
; CHECK:      {{^}}exit:
; CHECK:      store i32 {{.*}}, ptr %slot
define void @promote_unwinding(i32 %n) {
entry:
  %slot = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr @g
  %new = add i32 %old, %i
  store i32 %new, ptr @g
  store i32 %i, ptr %slot
  call void @may_throw()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@g = global i32 0
declare void @may_throw() memory(none)

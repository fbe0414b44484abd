; RUN: looppm opt -S -passes='loop(loop-instsimplify)' %s | FileCheck %s
; The fold leaves %far unused, but a loop pass may not edit a block that far from its loop.
; CHECK: %far = add
; CHECK: store volatile i32 0
define void @dead_outside(i32 %x, ptr %p, i1 %more) {
entry:
  %far = add i32 %x, 1
  br label %preheader
preheader:
  br label %loop
loop:
  %zero = mul i32 %far, 0
  store volatile i32 %zero, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -S -passes='loop(loop-instsimplify)' %s | FileCheck %s
; The phi that closes a value of the inner loop stays. One that turns out to close nothing goes.
; CHECK:      {{^}}latch:
; CHECK-NEXT: %closed = phi i32 [ %read, %inner ]
; CHECK-NEXT: call void @use(i32 %closed, i32 0)
define void @nest(ptr %p, i1 %more) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %read = load volatile i32, ptr %p
  %zero = sub i32 %read, %read
  br i1 %more, label %inner, label %latch
latch:
  %closed = phi i32 [ %read, %inner ]
  %constant = phi i32 [ %zero, %inner ]
  call void @use(i32 %closed, i32 %constant)
  br i1 %more, label %outer, label %exit
exit:
  ret void
}
declare void @use(...)

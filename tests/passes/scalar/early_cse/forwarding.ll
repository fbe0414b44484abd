; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; A load of the same type gets the stored value, which is not changed for it.
; CHECK: %device = load volatile i32
; CHECK: call void @use(i32 %device, i8 %byte)
define void @forwarding(ptr %p) {
  %device = load volatile i32, ptr %p
  store i32 %device, ptr %p
  %word = load i32, ptr %p
  %byte = load i8, ptr %p
  call void @use(i32 %word, i8 %byte)
  ret void
}
declare void @use(...)

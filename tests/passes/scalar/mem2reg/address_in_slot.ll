; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; Promoting each pointer leaves the slot it points to with plain loads and stores.
; CHECK:      entry:
; CHECK-NEXT: ret i32 42
define i32 @indirect() {
entry:
  %x = alloca i32
  %p = alloca ptr
  %pp = alloca ptr
  store ptr %x, ptr %p
  store ptr %p, ptr %pp
  %to.p = load ptr, ptr %pp
  %to.x = load ptr, ptr %to.p
  store i32 42, ptr %to.x
  %value = load i32, ptr %x
  ret i32 %value
}

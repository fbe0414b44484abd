; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; A store goes if it is overwritten unread, or writes what is there already.
; CHECK:      define
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: %old = load i32, ptr %q
; CHECK-NEXT: ret i32 %old
define i32 @dead(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  %old = load i32, ptr %q
  store i32 %old, ptr %q
  ret i32 %old
}

; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; Each store here may be seen: by a load, by a handler, or in the bytes that the next one misses.
; CHECK: store i32 1
; CHECK: store i32 2
; CHECK: store i32 3
; CHECK: store i8 4
define i32 @live(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %seen = load i32, ptr %q
  store i32 2, ptr %p
  call void @may_throw()
  store i32 3, ptr %p
  store i8 4, ptr %p
  ret i32 %seen
}
declare void @may_throw() memory(none) willreturn

; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; A load or a reading call is reused until anything may write.
; CHECK: call void @use(i32 %first, i32 %first, i32 %length, i32 %length, i32 %later, i32 %new_length)
define void @generations(ptr %p, ptr %q) {
  %first = load i32, ptr %p
  %length = call i32 @measure(ptr %p)
  %second = load i32, ptr %p
  %same_length = call i32 @measure(ptr %p)
  store i32 0, ptr %q
  %later = load i32, ptr %p
  %new_length = call i32 @measure(ptr %p)
  call void @use(i32 %first, i32 %second, i32 %length, i32 %same_length, i32 %later, i32 %new_length)
  ret void
}
declare i32 @measure(ptr) memory(read)
declare void @use(...)

; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; Volatile and atomic accesses all stay, and no load is reused across one.
; CHECK-COUNT-2: store volatile
; CHECK:         call void @use(i32 %first, i32 %second, i32 %before, i32 %flag, i32 %after)
define void @ordered(ptr %p, ptr %q) {
  store volatile i32 1, ptr %p
  store volatile i32 1, ptr %p
  %first = load volatile i32, ptr %p
  %second = load volatile i32, ptr %p
  %before = load i32, ptr %q
  %flag = load atomic i32, ptr %p acquire, align 4
  %after = load i32, ptr %q
  call void @use(i32 %first, i32 %second, i32 %before, i32 %flag, i32 %after)
  ret void
}
declare void @use(...)

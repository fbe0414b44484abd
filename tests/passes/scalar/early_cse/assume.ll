; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; An assumption holds from its own place on, and does not count as a write.
; CHECK:      call void @use(i1 %c)
; CHECK-NEXT: %first = load
; CHECK-NEXT: call void @llvm.assume(i1 %c)
; CHECK-NEXT: call void @use(i1 true, i32 %first, i32 %first)
define void @assumed(i1 %c, ptr %p) {
  call void @use(i1 %c)
  %first = load i32, ptr %p
  call void @llvm.assume(i1 %c)
  call void @llvm.assume(i1 %c)
  %second = load i32, ptr %p
  call void @use(i1 %c, i32 %first, i32 %second)
  ret void
}
declare void @use(...)
declare void @llvm.assume(i1)

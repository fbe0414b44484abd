; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; The survivor stands for both, so it keeps only the promises that both made.
; CHECK:      %sum = add nuw i32 %a, 1
; CHECK-NEXT: %read = load i32, ptr %p, align 4{{$}}
; CHECK-NEXT: %called = call ptr @pure(ptr %p)
; CHECK-NEXT: call void @use(i32 %sum, i32 %sum, i32 %read, i32 %read, ptr %called, ptr %called)
define void @promises(i32 %a, ptr %p) {
  %sum = add nuw nsw i32 %a, 1
  %sum2 = add nuw i32 %a, 1
  %read = load i32, ptr %p, align 4, !range !{i32 0, i32 9}
  %read2 = load i32, ptr %p, align 4
  %called = call nonnull ptr @pure(ptr nonnull %p)
  %called2 = call ptr @pure(ptr %p)
  call void @use(i32 %sum, i32 %sum2, i32 %read, i32 %read2, ptr %called, ptr %called2)
  ret void
}
declare ptr @pure(ptr) memory(none)
declare void @use(...)

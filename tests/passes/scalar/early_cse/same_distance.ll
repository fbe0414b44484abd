; RUN: looppm opt -passes='early-cse' %s | FileCheck %s
; The first two addresses are 8 bytes on. The third gets there by a detour that may be poison.
; CHECK:      %words = getelementptr i32
; CHECK-NEXT: %detour = getelementptr inbounds
; CHECK-NEXT: @use(ptr %words, ptr %words, ptr %detour)
define void @same_distance(ptr %p) {
  %words = getelementptr inbounds i32, ptr %p, i64 2
  %field = getelementptr { [8 x i8], i8 }, ptr %p, i64 0, i32 1
  %detour = getelementptr inbounds [4 x i32], ptr %p, i64 1, i64 -2
  call void @use(ptr %words, ptr %field, ptr %detour)
  ret void
}

declare void @use(ptr, ptr, ptr)

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; Steps from a global become one constant, which is in bounds only if every step was.
; CHECK: call void @use(ptr %p, ptr getelementptr inbounds (i8, ptr @array, i64 12), ptr getelementptr (i8, ptr @array, i64 16), <2 x ptr> %lanes)
@array = global [8 x i32] zeroinitializer
define void @addresses(ptr %p) {
  %same = getelementptr [8 x i32], ptr %p, i64 0, i64 0
  %third = getelementptr inbounds [8 x i32], ptr @array, i64 0, i64 3
  %fourth = getelementptr i32, ptr %third, i64 1
  %lanes = getelementptr i32, ptr %p, <2 x i64> zeroinitializer
  call void @use(ptr %same, ptr %third, ptr %fourth, <2 x ptr> %lanes)
  ret void
}
declare void @use(...)

; RUN: looppm opt -passes=sroa -pass-remarks-missed=sroa -disable-output %s 2>&1 | FileCheck %s
; CHECK: %passed{{.*}}its address is an operand of call
; CHECK: %indexed{{.*}}an offset that is not a known constant
; CHECK: %watched{{.*}}volatile
; CHECK: %exceeded{{.*}}out of bounds
; CHECK: %flag{{.*}}accessed as i1 and in another way
; CHECK: %buffer{{.*}}only copied as a whole
; CHECK: %counted{{.*}}length of a memcpy
target datalayout = "e-i64:64-n8:16:32:64"

define void @f(i64 %i, ptr %p) {
  %passed = alloca [2 x i32]
  %indexed = alloca [2 x i32]
  %watched = alloca [2 x i32]
  %exceeded = alloca [2 x i8]
  %flag = alloca i8
  %buffer = alloca [40 x i8]
  %counted = alloca [2 x i32]
  call void @f(i64 0, ptr %passed)
  %element = getelementptr i32, ptr %indexed, i64 %i
  store i32 0, ptr %element
  store volatile i32 0, ptr %watched
  store i32 0, ptr %exceeded
  store i1 true, ptr %flag
  %byte = load i8, ptr %flag
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr %p, i64 40, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %buffer, i64 40, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %counted, ptr %p, i64 %i, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

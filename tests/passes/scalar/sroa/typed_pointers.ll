; RUN: looppm opt -passes=sroa %s | FileCheck %s
; With typed pointers, the other end of a copy is cast to the type of each field.
; CHECK-NOT: alloca
; CHECK:     %[[P:.*]] = bitcast i8* %{{.*}} to float*
; CHECK:     load float, float* %[[P]], align 4
target datalayout = "e-i64:64-n8:16:32:64"

define float @second(i8* %source) {
  %slot = alloca { i32, float }
  %bytes = bitcast { i32, float }* %slot to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %bytes, i8* align 4 %source, i64 8, i1 false)
  %field = getelementptr { i32, float }, { i32, float }* %slot, i32 0, i32 1
  %value = load float, float* %field
  ret float %value
}

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)

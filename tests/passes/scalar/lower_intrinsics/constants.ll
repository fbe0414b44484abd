; RUN: looppm opt -S -passes='lower-constant-intrinsics' %s | FileCheck %s
; An unknown size is as large as can be, or zero if a lower bound was asked for.
; CHECK: @use(i1 true, i1 false, i64 6, i64 -1, i64 0)
target datalayout = "e"

define void @questions(i32 %x, ptr %p) {
  %slot = alloca [10 x i8]
  %inside = getelementptr inbounds i8, ptr %slot, i64 4
  %yes = call i1 @llvm.is.constant.i32(i32 7)
  %no = call i1 @llvm.is.constant.i32(i32 %x)
  %rest = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  call void (...) @use(i1 %yes, i1 %no, i64 %rest, i64 %most, i64 %least)
  ret void
}

declare void @use(...)
declare i1 @llvm.is.constant.i32(i32)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

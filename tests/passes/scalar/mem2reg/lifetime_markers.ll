; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; Markers go with their slot, and so do casts that only markers use. Other slots keep theirs.
; CHECK:      entry:
; CHECK-NEXT: %kept = alloca
; CHECK-NEXT: call void @llvm.lifetime.start.p0({{.*}}%kept)
; CHECK-NEXT: call void @use(ptr %kept)
; CHECK-NEXT: ret i32 1
define i32 @scoped() {
entry:
  %x = alloca i32
  %kept = alloca i32
  %cast = bitcast ptr %x to ptr
  %start = getelementptr i32, ptr %x, i32 0
  call void @llvm.lifetime.start.p0(i64 4, ptr %cast)
  call void @llvm.lifetime.start.p0(i64 4, ptr %kept)
  store i32 1, ptr %x
  call void @use(ptr %kept)
  %value = load i32, ptr %x
  call void @llvm.lifetime.end.p0(i64 4, ptr %start)
  call void @llvm.lifetime.end.p0(i64 4, ptr %x)
  ret i32 %value
}

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

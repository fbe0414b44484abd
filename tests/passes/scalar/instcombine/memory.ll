; RUN: looppm opt -S -passes='instcombine' %s | FileCheck %s
; A small fill becomes a store. A wide load would spread poison, so only a byte is copied that way.
; CHECK-LABEL: @copies
; CHECK-NEXT:  [[BITS:%.*]] = load i8, ptr %from, align 1
; CHECK-NEXT:  store i8 [[BITS]], ptr %to, align 4
; CHECK-NEXT:  store i16 257, ptr %from, align 1
; CHECK-NEXT:  i64 1, i1 true)
; CHECK-NEXT:  i64 2, i1 false)
define void @copies(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr %from, i64 1, i1 false)
  call void @llvm.memset.p0.i64(ptr %from, i8 1, i64 2, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 2, i1 false)
  ret void
}

; CHECK-LABEL: @slots
; CHECK-NEXT:  %escapes = alloca
; CHECK-NEXT:  store ptr %escapes, ptr %out
; CHECK-NEXT:  ret void
define void @slots(i64 %i, ptr %out) {
  %unread = alloca [9 x i32]
  %escapes = alloca i32
  %element = getelementptr i32, ptr %unread, i64 %i
  store i32 1, ptr %element
  store ptr %escapes, ptr %out
  ret void
}

; The minimum needs no third load, unless a store comes between.
; CHECK-LABEL: @minimum
; CHECK:       %least = call i32 @llvm.smin.i32(i32 %a, i32 %b)
; CHECK:       %again = load i32, ptr %address
define i32 @minimum(ptr %p, ptr %q, ptr %out) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %less = icmp slt i32 %a, %b
  %address = select i1 %less, ptr %p, ptr %q
  %least = load i32, ptr %address
  store i32 %least, ptr %out
  %again = load i32, ptr %address
  ret i32 %again
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

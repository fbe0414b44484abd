; RUN: looppm opt -passes=sroa %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64"

; The fields are loaded from the source, as aligned as the copy said, through any chain of slots.
; CHECK-LABEL: @through_a_temporary(
; CHECK-NEXT: %[[X:.*]] = load i32, ptr %source, align 8
; CHECK-NEXT: %[[P:.*]] = getelementptr inbounds i8, ptr %source, i64 4
; CHECK-NEXT: %[[Y:.*]] = load i32, ptr %[[P]], align 4
; CHECK-NEXT: add i32 %[[X]], %[[Y]]
define i32 @through_a_temporary(ptr %source) {
  %temporary = alloca i64
  %point = alloca { i32, i32 }
  %field = getelementptr i32, ptr %point, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %temporary, ptr align 8 %source, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %point, ptr %temporary, i64 8, i1 false)
  %x = load i32, ptr %point
  %y = load i32, ptr %field
  %sum = add i32 %x, %y
  ret i32 %sum
}

; What is only copied stays in memory, in a smaller slot.
; CHECK-LABEL: @one_field_of_many(
; CHECK-NEXT: %record.4 = alloca [96 x i8], align 4
; CHECK:      @llvm.memcpy.p0.p0.i64(ptr align 4 %record.4, ptr align 4 %{{.*}}, i64 96,
; CHECK-NEXT: store i32 7, ptr %out, align 1
; CHECK:      @llvm.memcpy.p0.p0.i64(ptr align 1 %{{.*}}, ptr align 4 %record.4, i64 96,
define void @one_field_of_many(ptr %in, ptr %out) {
  %record = alloca [25 x i32], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %record, ptr align 16 %in, i64 100, i1 false)
  store i32 7, ptr %record
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr align 16 %record, i64 100, i1 false)
  ret void
}

; The slot that holds the closure goes first, which frees the variable that it captured.
; CHECK-LABEL: @captured(
; CHECK-NEXT: ret i32 %n
define i32 @captured(i32 %n) {
  %pair = alloca [2 x i32]
  %closure = alloca { i64, ptr }
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 %n, ptr %second
  %made = insertvalue { i64, ptr } zeroinitializer, ptr %second, 1
  store { i64, ptr } %made, ptr %closure
  %capture = getelementptr i8, ptr %closure, i64 8
  %address = load ptr, ptr %capture
  %value = load i32, ptr %address
  ret i32 %value
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

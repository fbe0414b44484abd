; RUN: looppm opt -passes=sroa %s | FileCheck %s
; Nothing is known of this machine's offsets, so only what goes by type is split.
target triple = "mystery-unknown-unknown"

; CHECK-LABEL: @by_type(
; CHECK-NEXT: ret i64 %x
define i64 @by_type(i64 %x) {
  %slot = alloca { i8, [2 x i64] }
  %field = getelementptr { i8, [2 x i64] }, ptr %slot, i32 0, i32 1, i32 1
  store i64 %x, ptr %field
  %value = load i64, ptr %field
  ret i64 %value
}

; CHECK-LABEL: @by_offset(
; CHECK-NEXT: alloca { i8, i64 }
define i64 @by_offset(i64 %x) {
  %slot = alloca { i8, i64 }
  %field = getelementptr { i8, i64 }, ptr %slot, i32 0, i32 1
  store i64 %x, ptr %field
  %guess = getelementptr i8, ptr %slot, i32 8
  %value = load i64, ptr %guess
  ret i64 %value
}

; RUN: looppm opt -passes=sroa %s | FileCheck %s
; Fields are joined and taken apart in the machine's order of bytes.
target datalayout = "E-i64:64"

; CHECK-LABEL: @join(
; CHECK-NEXT: ret i64 4294967298
define i64 @join() {
  %slot = alloca i64
  %second = getelementptr i32, ptr %slot, i64 1
  store i32 1, ptr %slot
  store i32 2, ptr %second
  %whole = load i64, ptr %slot
  ret i64 %whole
}

; CHECK-LABEL: @take_apart(
; CHECK-NEXT: ret i32 1
define i32 @take_apart() {
  %slot = alloca i64
  store i64 4294967298, ptr %slot
  %first = load i32, ptr %slot
  ret i32 %first
}

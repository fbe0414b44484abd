; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; A read before any store gives undef. It may become a constant, but never what may be poison.

; CHECK-LABEL: @never_written(
; CHECK:       ret i32 undef
define i32 @never_written() {
  %x = alloca i32
  %value = load i32, ptr %x
  ret i32 %value
}

; CHECK-LABEL: @sometimes_an_argument(
; CHECK:       %x.0 = phi i32 [ undef, %entry ], [ %maybe_poison, %then ]
define i32 @sometimes_an_argument(i1 %flag, i32 %maybe_poison) {
entry:
  %x = alloca i32
  br i1 %flag, label %then, label %join
then:
  store i32 %maybe_poison, ptr %x
  br label %join
join:
  %value = load i32, ptr %x
  ret i32 %value
}

; CHECK-LABEL: @sometimes_a_constant(
; CHECK:       {{^}}join:
; CHECK-NEXT:  ret i32 7
define i32 @sometimes_a_constant(i1 %flag) {
entry:
  %x = alloca i32
  br i1 %flag, label %then, label %join
then:
  store i32 7, ptr %x
  br label %join
join:
  %value = load i32, ptr %x
  ret i32 %value
}

; RUN: looppm opt -passes=sroa %s | FileCheck %s
; Poison in one field or lane must not reach its neighbor, as it would in a wide integer.
target datalayout = "e-i64:64-n8:16:32:64"

; CHECK-LABEL: @overwritten(
; CHECK-NEXT: ret i32 %x
define i32 @overwritten(i64 %maybe_poison, i32 %x) {
  %slot = alloca i64
  store i64 %maybe_poison, ptr %slot
  store i32 %x, ptr %slot
  %value = load i32, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: @one_lane(
; CHECK-NEXT: %[[LANE:.*]] = extractelement <2 x float> %pair, i32 0
; CHECK-NEXT: bitcast float %[[LANE]] to i32
define i32 @one_lane(<2 x float> %pair) {
  %slot = alloca i64
  store <2 x float> %pair, ptr %slot
  %value = load i32, ptr %slot
  ret i32 %value
}

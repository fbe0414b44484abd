; RUN: looppm opt -passes='sroa<preserve-cfg>' %s | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: looppm opt -passes='sroa<modify-cfg>' %s | FileCheck %s --check-prefixes=CHECK,BRANCH
target datalayout = "e-i64:64-n8:16:32:64"

; std::min has read both of its arguments already, so reading them again cannot trap.
; CHECK-LABEL: @minimum(
; CHECK-NOT:  alloca
; CHECK:      select i1 %less, i32 %x, i32 %
define i32 @minimum(i32 %x, ptr %other) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %other
  %less = icmp slt i32 %x, %y
  %address = select i1 %less, ptr %slot, ptr %other
  %value = load i32, ptr %address
  ret i32 %value
}

; The other address may be null when it is not chosen.
; CHECK-LABEL: @maybe_null(
; KEPT:        select i1 %c, ptr %slot, ptr %other
; BRANCH-NEXT: %[[C:.*]] = freeze i1 %c
; BRANCH-NEXT: br i1 %[[C]],
; BRANCH:      chosen.false:
; BRANCH-NEXT: load i32, ptr %other
; BRANCH:      phi i32 [ 5, %chosen.true ]
; BRANCH-NEXT: ret i32
define i32 @maybe_null(i1 %c, ptr %other) {
  %slot = alloca i32
  store i32 5, ptr %slot
  %address = select i1 %c, ptr %slot, ptr %other
  %value = load i32, ptr %address
  %late = alloca i32
  store i32 %value, ptr %late
  %result = load i32, ptr %late
  ret i32 %result
}

; CHECK-LABEL: @field_of_either(
; CHECK-NOT:  alloca
; CHECK:      phi i32 [ 1, %entry ], [ 2, %then ]
define i32 @field_of_either(i1 %c) {
entry:
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  store [2 x i32] [i32 0, i32 1], ptr %a
  store [2 x i32] [i32 0, i32 2], ptr %b
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %either = phi ptr [ %a, %entry ], [ %b, %then ]
  %field = getelementptr i32, ptr %either, i64 1
  %value = load i32, ptr %field
  ret i32 %value
}

; The load may not move up past the store.
; CHECK-LABEL: @store_between(
; CHECK:      store i32 3, ptr %slot
; CHECK-NEXT: load i32, ptr %either
define i32 @store_between(i1 %c, ptr %other) {
entry:
  %slot = alloca i32
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %either = phi ptr [ %slot, %entry ], [ %other, %then ]
  store i32 3, ptr %slot
  %value = load i32, ptr %either
  ret i32 %value
}

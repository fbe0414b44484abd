; RUN: looppm opt -passes=dse %s | FileCheck %s
; Each store of 7 is dead, and each store of 1 must stay.
target datalayout = "e-i64:64-n8:16:32:64"
declare void @may_throw() memory(none)

; CHECK-LABEL: @on_every_path(
; CHECK-NOT:   store i32 7
; CHECK:       store i32 1, ptr %q
define void @on_every_path(ptr %p, ptr %q, i1 %c) {
  store i32 7, ptr %p
  store i32 1, ptr %q
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %q
  br label %join
join:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @in_parts(
; CHECK-NOT:   store i64 7
; CHECK:       store i64 1, ptr %q
define void @in_parts(ptr %p, ptr %q) {
  store i64 7, ptr %p
  store i64 1, ptr %q
  %rest = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %rest
  store i32 2, ptr %p
  store i32 2, ptr %q
  ret void
}

; Whoever catches the exception can see %p, but not the slot.
; CHECK-LABEL: @exception(
; CHECK-NOT:   store i32 7
; CHECK:       store i32 1, ptr %p
define void @exception(ptr %p) {
  %slot = alloca i32
  store i32 7, ptr %slot
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @released(
; CHECK-NEXT:  store i32 1, ptr %p
define void @released(ptr noalias %signal, ptr %p) {
  store i32 1, ptr %p
  store atomic i32 2, ptr %signal release, align 4
  store i32 2, ptr %p
  ret void
}

; The store of 2 is to another element, and so is the load, until the next iteration.
; CHECK-LABEL: @next_iteration(
; CHECK:       store i32 1, ptr %there
define void @next_iteration(i64 %n, ptr %out) {
entry:
  %a = alloca [9 x i32]
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %here = getelementptr i32, ptr %a, i64 %i
  %there = getelementptr i32, ptr %a, i64 %next
  store i32 2, ptr %there
  %value = load i32, ptr %here
  store i32 %value, ptr %out
  store i32 1, ptr %there
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

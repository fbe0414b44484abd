; RUN: looppm opt -passes=gvn %s | FileCheck %s
target datalayout = "E-i64:64-n8:16:32:64"
declare void @may_throw() memory(none)

; What one iteration stores, the next one loads.
; CHECK-LABEL: @carried(
; CHECK:       %old.pre = load i32, ptr %a
; CHECK:       %old = phi i32 [ %old.pre, %entry ], [ %new, %loop ]
define void @carried(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %here = getelementptr i32, ptr %a, i64 %i
  %old = load i32, ptr %here
  %new = mul i32 %old, %old
  %next = add i64 %i, 1
  %there = getelementptr i32, ptr %a, i64 %next
  store i32 %new, ptr %there
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The store goes through the same name as the load, but that is another address by then.
; CHECK-LABEL: @moved_on(
; CHECK:       %old = load i32, ptr %here
define void @moved_on(ptr %a, i64 %n) {
entry:
  store i32 0, ptr %a
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %here = getelementptr i32, ptr %a, i64 %i
  %old = load i32, ptr %here
  %new = mul i32 %old, %old
  store i32 %new, ptr %here
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @may_not_run(
; CHECK:       call void @may_throw()
; CHECK-NEXT:  %value = load
define i32 @may_not_run(ptr %p, i1 %c) {
  br i1 %c, label %known, label %unknown
known:
  store i32 1, ptr %p
  br label %join
unknown:
  br label %join
join:
  call void @may_throw()
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @big_endian(
; CHECK:       ret i8 1
define i8 @big_endian(ptr %p) {
  store i32 u0x01020304, ptr %p
  %first = load i8, ptr %p
  ret i8 %first
}

; Another thread may have written before the signal.
; CHECK-LABEL: @acquired(
; CHECK:       %value = load
define i32 @acquired(ptr noalias %signal, ptr %p) {
  store i32 1, ptr %p
  %seen = load atomic i32, ptr %signal acquire, align 4
  %value = load i32, ptr %p
  ret i32 %value
}

; The first load now serves the users of the second, who were promised no range.
; CHECK-LABEL: @promises(
; CHECK-NEXT:  %first = load i32, ptr %p{{$}}
; CHECK:       ret i32 %first
define i32 @promises(ptr %p, ptr noalias %q) {
  %first = load i32, ptr %p, !range !0
  store i32 %first, ptr %q
  %second = load i32, ptr %p
  ret i32 %second
}
!0 = !{i32 0, i32 2}

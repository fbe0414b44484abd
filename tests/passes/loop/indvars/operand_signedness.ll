; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; An operand from outside the family is extended the way it was read to show that nothing wraps.
target datalayout = "n32:64"

; The induction variable is unsigned, but its step is -1, and not 4294967295.
; CHECK-LABEL: @unsigned_variable_going_down(
; CHECK:       %i = phi i64 [ 3000000000, %entry ]
; CHECK:       %next = add nsw i64 %i, -1
define void @unsigned_variable_going_down() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 3000000000, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  call void (...) @use(i64 %index)
  %next = add i32 %i, -1
  %more = icmp ugt i32 %next, 5
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The induction variable is signed, but only an unsigned reading of the offset keeps the sum in
; range.
; CHECK-LABEL: @signed_variable_with_unsigned_offset(
; CHECK:       add nsw i64 %i, 2147483648
define void @signed_variable_with_unsigned_offset() {
entry:
  br label %loop
loop:
  %i = phi i32 [ -100, %entry ], [ %next, %loop ]
  %sum = add i32 %i, 2147483648
  %index = sext i32 %sum to i64
  call void (...) @use(i64 %index)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @promised_offset(
; CHECK:       [[OFFSET:%.+]] = zext i32 %offset to i64
; CHECK:       %sum = add nsw i64 %i, [[OFFSET]]
define void @promised_offset(i32 %offset) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = add nuw i32 %i, %offset
  %index = zext i32 %sum to i64
  call void (...) @use(i64 %index)
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A comparison reads its limit as its predicate says, whatever the induction variable is.
; CHECK-LABEL: @unsigned_limit(
; CHECK:       [[LIMIT:%.+]] = zext i32 %limit to i64
; CHECK:       icmp ult i64 %i, [[LIMIT]]
define void @unsigned_limit(i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %below = icmp ult i32 %i, %limit
  call void (...) @use(i64 %index, i1 %below)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

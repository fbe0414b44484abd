; RUN: looppm opt -S -passes='instcombine<max-iterations=1;no-verify-fixpoint>' %s | FileCheck %s
; Constants combine. The sum keeps `nsw` unless the constants themselves overflow.
; CHECK:      %b = add nsw i8 %x, 3
; CHECK-NEXT: %d = add i8 %x, -56
; CHECK-NEXT: %e = shl nsw i8 %x, 2
; CHECK-NEXT: %f = sdiv i8 %x, 4
; CHECK-NEXT: call
define void @chains(i8 %x) {
  %a = add nsw i8 %x, 5
  %b = sub nsw i8 %a, 2
  %c = add nsw i8 %x, 100
  %d = add nsw i8 100, %c
  %e = mul nsw i8 %x, 4
  %f = sdiv i8 %x, 4
  call void (...) @use(i8 %b, i8 %d, i8 %e, i8 %f)
  ret void
}

; The exit test stays on the next value, where the loop passes look for it.
; CHECK: %more = icmp slt i32 %next, 100
define void @latch() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp sle i32 %next, 99
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @digit
; CHECK-NEXT:  [[OFFSET:%.*]] = add i8 %c, -48
; CHECK-NEXT:  %both = icmp ult i8 [[OFFSET]], 10
define i1 @digit(i8 %c) {
  %wide = sext i8 %c to i32
  %low = icmp sge i32 %wide, 48
  %high = icmp sle i32 %wide, 57
  %both = select i1 %low, i1 %high, i1 false
  ret i1 %both
}

; CHECK-LABEL: @checked
; CHECK-NEXT:  %overflows = icmp ugt i8 %n, 63
define i1 @checked(i8 %n) {
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %n, i8 4)
  %overflows = extractvalue { i8, i1 } %pair, 1
  ret i1 %overflows
}

declare void @use(...)
declare { i8, i1 } @llvm.umul.with.overflow.i8(i8, i8)

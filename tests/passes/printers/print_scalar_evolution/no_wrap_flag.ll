; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; With n = 127, i <= n holds for ever, unless the flag rules that out.
; CHECK-LABEL: counts for: @f
; CHECK-NEXT:  Unpredictable backedge-taken count.
; CHECK-LABEL: counts for: @flagged
; CHECK-NEXT:  backedge-taken count is max(%n, 0)
define void @f(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp sle i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @flagged(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i8 %i, 1
  %more = icmp sle i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

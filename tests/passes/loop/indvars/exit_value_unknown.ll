; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; A sum of what memory holds has no formula.
; CHECK:      %result = phi i32 [ %total, %loop ]
define i32 @exit_value_unknown(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %x = load volatile i32, ptr %p
  %total = add i32 %sum, %x
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %total, %loop ]
  ret i32 %result
}

; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The loop computes the sum in any case, so a formula would be extra work.
; CHECK-NOT:  mul
; CHECK:      %result = phi i32 [ %total, %loop ]
define i32 @exit_value_needed_anyway(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, 3
  call void (...) @use(i32 %total)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %total, %loop ]
  ret i32 %result
}

declare void @use(...)

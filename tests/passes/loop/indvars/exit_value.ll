; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; 0 + 1 + ... + 99 is known without running the loop.
; CHECK-NOT:  %sum
; CHECK:      ret i32 4950
define i32 @exit_value() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %total, %loop ]
  ret i32 %result
}

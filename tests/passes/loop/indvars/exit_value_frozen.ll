; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The step may be poison, which a loop that runs once never adds to its result.
; CHECK:      freeze i32 %step
define i32 @exit_value_frozen(i32 %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %step
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %sum, %loop ]
  ret i32 %result
}

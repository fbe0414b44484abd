; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The loop computes what the function returns.
; CHECK:      br i1 %more, label %loop
define i32 @result_used(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %next, %loop ]
  ret i32 %result
}

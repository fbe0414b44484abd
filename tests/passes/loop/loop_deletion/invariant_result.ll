; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; What the function returns does not come from the loop.
; CHECK:      entry:
; CHECK-NEXT: br label %exit
; CHECK:      %result = phi i32 [ %n, %entry ]
define i32 @invariant_result(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %n, %loop ]
  ret i32 %result
}

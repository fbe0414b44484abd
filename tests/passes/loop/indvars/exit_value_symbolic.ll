; RUN: looppm opt -passes='loop(indvars,loop-deletion)' %s | FileCheck %s
; With its result computed before it, the loop can be deleted.
; CHECK:      @llvm.smax.i32
; CHECK:      mul i32 {{.+}}, 3
; CHECK-NOT:  phi
; CHECK:      ret i32
define i32 @exit_value_symbolic(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %total, %loop ]
  ret i32 %result
}

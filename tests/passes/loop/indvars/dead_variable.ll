; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; An induction variable that nothing reads goes. Its start is outside the loop, so it is left for
; dce.
; CHECK:      %start = mul
; CHECK-NOT:  %j
define void @dead_variable(i32 %n) {
entry:
  %start = mul i32 %n, %n
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ %start, %entry ], [ %j.next, %loop ]
  %j.next = add i32 %j, 2
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

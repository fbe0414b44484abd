; RUN: looppm opt -S -passes='loop(loop-instsimplify)' %s | FileCheck %s
; The loop is simplified, around its back edge too. The code before it is not the pass's business.
; CHECK:      %outside = add i32 %x, 0
; CHECK:      %i = phi
; CHECK-NEXT: %next = add i32 %i, %outside
define void @count(i32 %x) {
entry:
  %outside = add i32 %x, 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %step = phi i32 [ 1, %entry ], [ %step, %loop ]
  %scaled = mul i32 %outside, %step
  %next = add i32 %i, %scaled
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

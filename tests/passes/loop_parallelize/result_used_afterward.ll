; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -S %s | FileCheck %s
; The original loop runs the last iteration, and so still computes what is used after it.
; CHECK:      teams.exit:
; CHECK-NEXT: br label %serial
; CHECK:      %i.start = phi i64
; CHECK:      %i = phi i64 [ %i.start, %serial ]
; CHECK:      %square.lcssa = phi i64 [ %square, %loop ]
define void @f(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %square = mul i64 %i, %i
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  store i64 %square, ptr %a
  ret void
}

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The induction variable and the 1 cannot cancel, so each partial result lies between %a and the
; whole, and
; is in range too. The same goes for two offsets that both lead forward.
; CHECK:      {{^}}entry:
; CHECK-DAG:  %invariant.op = add nsw i32 %a, 1
; CHECK-DAG:  %invariant.gep = getelementptr inbounds i32, ptr %p, i64 %column
; CHECK:      {{^}}loop:
; CHECK:      %sum = add nsw i32 %i, %invariant.op
; CHECK:      %cell = getelementptr inbounds [8 x i32], ptr %invariant.gep, i32 %i
define void @regroup_flags(ptr %p, i32 %a, i32 %n) {
entry:
  %column = zext i32 %n to i64
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %part = add nsw i32 %i, %a
  %sum = add nsw i32 %part, 1
  %row = getelementptr inbounds [8 x i32], ptr %p, i32 %i
  %cell = getelementptr inbounds i32, ptr %row, i64 %column
  store i32 %sum, ptr %cell
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The column is invariant, so it is added first.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %invariant.gep = getelementptr i32, ptr %p, i32 %n
; CHECK:      {{^}}loop:
; CHECK:      %cell = getelementptr [8 x i32], ptr %invariant.gep, i32 %i
define void @regroup_address(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = getelementptr inbounds [8 x i32], ptr %p, i32 %i
  %cell = getelementptr inbounds i32, ptr %row, i32 %n
  store i32 0, ptr %cell
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

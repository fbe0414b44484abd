; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The invariant terms are added once. Their sum may overflow, so nsw goes.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %invariant.op = add i32 %a, %n
; CHECK:      {{^}}loop:
; CHECK:      %sum = add i32 %i, %invariant.op
define void @regroup_sum(i32 %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %part = add nsw i32 %i, %a
  %sum = add nsw i32 %part, %n
  call void @use(i32 %sum)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The addend moves to the other side only where that cannot overflow.
; CHECK:      {{^}}loop:
; CHECK:      %safe = icmp slt i32 %i, 97
; CHECK:      %risky = icmp slt i32 %b, %n
define void @regroup_comparison(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = add nsw i32 %i, 3
  %safe = icmp slt i32 %a, 100
  %b = add nsw i32 %i, 3
  %risky = icmp slt i32 %b, %n
  call void @use(i1 %safe, i1 %risky)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i1, i1)

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Two upper bounds become one. The select hid any poison in the second, so it is frozen.
; CHECK:      {{^}}entry:
; CHECK-NEXT: freeze i32 %n
; CHECK-NEXT: %invariant.op = call i32 @llvm.smin.i32(i32 %a,
; CHECK:      {{^}}loop:
; CHECK:      %both = icmp slt i32 %i, %invariant.op
define void @regroup_bounds(i32 %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = icmp slt i32 %i, %a
  %second = icmp sgt i32 %n, %i
  %both = select i1 %first, i1 %second, i1 false
  call void @use(i1 %both)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i1)

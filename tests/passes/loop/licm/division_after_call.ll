; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The call may end the program, so only the division before it is certain to run.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %before = udiv
; CHECK:      {{^}}loop:
; CHECK:      call
; CHECK-NEXT: %after = urem
define void @division_after_call(i32 %d, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = udiv i32 %n, %d
  call void @check(i32 %before)
  %after = urem i32 %n, %d
  call void @check(i32 %after)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @check(i32) nounwind

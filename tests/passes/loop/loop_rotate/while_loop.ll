; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; RUN: looppm opt -passes='loop(loop-rotate),invalidate<all>,loop(loop-rotate)' %s | FileCheck %s
; The test moves to the bottom, a copy guards the loop, and a second run changes nothing.
; CHECK:      %more.first = icmp slt i32 0, %n
; CHECK-NEXT: br i1 %more.first, label %body.lr.ph, label %exit
; CHECK:      {{^}}body:
; CHECK-NEXT: %i = phi i32
; CHECK-NEXT: %next = add i32 %i, 1
; CHECK-NEXT: call void @use(i32 %i)
; CHECK-NEXT: %more = icmp slt i32 %next, %n
; CHECK-NEXT: br i1 %more, label %body, label %test.exit_crit_edge
define void @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  call void @use(i32 %i)
  br label %test
exit:
  ret void
}

declare void @use(i32)

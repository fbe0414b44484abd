; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; The first test is 0 < 10, so the loop needs no guard.
; CHECK:      {{^}}entry:
; CHECK-NEXT: br label %body
; CHECK:      br i1 %more, label %body, label %exit
define void @count() {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 10
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  call void @use(i32 %i)
  br label %test
exit:
  ret void
}

declare void @use(i32)

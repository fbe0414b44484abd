; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; A latch that only counts joins the test, and then nothing needs copying.
; CHECK:      {{^}}entry:
; CHECK-NEXT: br label %test
; CHECK:      %next = add i32 %i, 1
; CHECK-NEXT: br i1 %more, label %test, label %exit
define void @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 1, %entry ], [ %next, %latch ]
  %more = call i1 @more()
  br i1 %more, label %latch, label %exit
latch:
  %next = add i32 %i, 1
  br label %test
exit:
  ret void
}

declare i1 @more()

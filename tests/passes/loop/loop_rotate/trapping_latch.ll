; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; A division must not run once more than it did, so the header is copied instead.
; CHECK:      br i1 %more.first, label %latch.lr.ph, label %exit
; CHECK:      {{^}}latch:
; CHECK:      %next = udiv
define void @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 1, %entry ], [ %next, %latch ]
  %more = call i1 @more()
  br i1 %more, label %latch, label %exit
latch:
  %next = udiv i32 %i, %n
  br label %test
exit:
  ret void
}

declare i1 @more()

; RUN: looppm opt -passes='loop(loop-rotate)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; A header has no use for an edge from unreachable code, so the rotated loop gets a new one.
; CHECK:      {{^}}dead:
; CHECK-NEXT: br label %body
; CHECK:      {{^}}body.header:
; CHECK-NEXT: %i = phi i32
; CHECK:      br i1 %more, label %body.header,
define void @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
dead:
  br label %body
body:
  %seen = phi i32 [ %i, %test ], [ 7, %dead ]
  %next = add i32 %i, 1
  call void @use(i32 %seen)
  br label %test
exit:
  ret void
}

declare void @use(i32)

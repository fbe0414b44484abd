; RUN: looppm opt -passes='loop(simple-loop-unswitch)' %s | FileCheck %s
; The exit moves out with the first value of %i, and the loop knows that %stop is false.
; CHECK:      {{^}}entry:
; CHECK-NEXT: br i1 %stop, label %exit, label %entry.split
; CHECK-NOT:  br i1
; CHECK:      call void @use(i32 0)
; CHECK:      phi i32 [ 7, %entry ]
define i32 @count(i1 %stop) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  br i1 %stop, label %exit, label %body
body:
  %wide = zext i1 %stop to i32
  call void @use(i32 %wide)
  br label %loop
exit:
  ret i32 %i
}

declare void @use(i32)

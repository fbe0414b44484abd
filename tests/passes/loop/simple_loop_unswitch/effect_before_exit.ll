; RUN: looppm opt -passes='loop(simple-loop-unswitch)' %s | FileCheck %s
; The call runs once even if the loop stops at once.
; CHECK:      {{^}}entry:
; CHECK-NEXT: br label %loop
define i32 @count(i1 %stop) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  call void @left()
  br i1 %stop, label %exit, label %body
body:
  call void @use(i32 %i)
  br label %loop
exit:
  ret i32 %i
}

declare void @use(i32)
declare void @left()

; RUN: looppm opt -passes='loop(simple-loop-unswitch)' %s | FileCheck %s
; A false %a keeps the loop going, so it says nothing about the exit.
; CHECK:      {{^}}entry:
; CHECK-NEXT: br label %loop
define i32 @count(i1 %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, 100
  %stop = and i1 %done, %a
  br i1 %stop, label %exit, label %body
body:
  call void @use(i32 %i)
  br label %loop
exit:
  ret i32 %i
}

declare void @use(i32)

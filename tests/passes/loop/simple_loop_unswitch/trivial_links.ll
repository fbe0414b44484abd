; RUN: looppm opt -passes='loop(simple-loop-unswitch)' %s | FileCheck %s
; Either invariant link stops the loop. Only the one that may be poison is frozen.
; CHECK:      %b.fr = freeze i1 %b
; CHECK-NEXT: [[EITHER:%.*]] = or i1 %b.fr, %a
; CHECK-NEXT: br i1 [[EITHER]], label %exit
; CHECK:      br i1 %done, label
define i32 @count(i1 noundef %a, i1 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, 100
  %first = or i1 %done, %a
  %stop = select i1 %first, i1 true, i1 %b
  br i1 %stop, label %exit, label %body
body:
  call void @use(i32 %i)
  br label %loop
exit:
  ret i32 %i
}

declare void @use(i32)

; RUN: looppm opt -passes='loop(simple-loop-unswitch)' %s | FileCheck %s
; Once the first exit has gone, the second is the first.
; CHECK:      br i1 %stop, label
; CHECK:      br i1 %go, label %entry.split1, label
; CHECK:      {{^}}loop:
; CHECK-NOT:  br i1
define i32 @count(i1 %stop, i1 %go) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  br i1 %stop, label %exit, label %second
second:
  br i1 %go, label %body, label %exit
body:
  call void @use(i32 %i)
  br label %loop
exit:
  ret i32 %i
}

declare void @use(i32)

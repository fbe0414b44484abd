; RUN: looppm opt -passes='loop(simple-loop-unswitch)' %s | FileCheck %s
; The default and case 2 leave. Of the cases that stay, the last becomes the default.
; CHECK:      {{^}}entry:
; CHECK-NEXT: switch i32 %mode, label %exit [
; CHECK-NEXT: i32 1, label %entry.split
; CHECK-NEXT: i32 2, label %exit
; CHECK-NEXT: i32 3, label %entry.split
; CHECK:      switch i32 %mode, label %extra [
; CHECK-NEXT: i32 1, label %body
; CHECK-NEXT: ]
define i32 @count(i32 %mode) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  switch i32 %mode, label %exit [ i32 1, label %body  i32 2, label %exit  i32 3, label %extra ]
extra:
  call void @left()
  br label %body
body:
  call void @use(i32 %i)
  br label %loop
exit:
  ret i32 %i
}

declare void @use(i32)
declare void @left()

; RUN: looppm opt -passes='loop(simple-loop-unswitch<nontrivial>)' %s | FileCheck %s
; Each target gets a loop of its own, and only a lone case tells what the selector is.
; CHECK-NOT: switch
; CHECK:     call void @left()
; CHECK:     call void @use(i32 %mode)
; CHECK-NOT: switch
; CHECK:     call void @right()
; CHECK:     call void @use(i32 3)
; CHECK-NOT: switch
; CHECK:     call void @use(i32 %mode)
define void @choose(i32 %mode) {
entry:
  br label %loop
loop:
  switch i32 %mode, label %latch [ i32 1, label %then  i32 2, label %then  i32 3, label %else ]
then:
  call void @left()
  br label %latch
else:
  call void @right()
  br label %latch
latch:
  call void @use(i32 %mode)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i32)
declare i1 @more()
declare void @left()
declare void @right()

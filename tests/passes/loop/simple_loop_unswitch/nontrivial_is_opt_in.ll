; RUN: looppm opt -passes='loop(simple-loop-unswitch)' %s | FileCheck %s
; Without the option, no loop is copied.
; CHECK:      {{^}}entry:
; CHECK-NEXT: br label %loop
define void @choose(i1 %flag) {
entry:
  br label %loop
loop:
  br i1 %flag, label %then, label %else
then:
  call void @left()
  br label %latch
else:
  call void @right()
  br label %latch
latch:
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i1 @more()
declare void @left()
declare void @right()

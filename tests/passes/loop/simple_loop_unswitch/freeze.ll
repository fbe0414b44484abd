; RUN: looppm opt -passes='loop(simple-loop-unswitch<nontrivial>)' %s | FileCheck %s
; The call may never return, and then a poison %flag did no harm.
; CHECK:      %flag.fr = freeze i1 %flag
; CHECK-NEXT: br i1 %flag.fr
define void @choose(i1 %flag) {
entry:
  br label %loop
loop:
  call void @use(i32 0)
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

declare void @use(i32)
declare i1 @more()
declare void @left()
declare void @right()

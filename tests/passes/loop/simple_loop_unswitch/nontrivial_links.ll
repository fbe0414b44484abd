; RUN: looppm opt -passes='loop(simple-loop-unswitch<nontrivial>)' %s | FileCheck %s
; If %flag is false the copy always takes the second arm; if not, %x decides alone.
; CHECK:      %flag.fr = freeze i1 %flag
; CHECK:      {{^}}loop.us:
; CHECK:      br label %else.us
; CHECK:      {{^}}loop:
; CHECK:      br i1 %x, label %then, label %else
define void @choose(i1 %flag) {
entry:
  br label %loop
loop:
  %x = call i1 @more()
  %both = and i1 %x, %flag
  br i1 %both, label %then, label %else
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

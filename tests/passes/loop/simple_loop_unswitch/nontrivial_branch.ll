; RUN: looppm opt -passes='loop(simple-loop-unswitch<nontrivial>)' %s | FileCheck %s
; Each version keeps one arm. The branch ran on every entry, so it needs no freeze.
; CHECK:      {{^}}entry:
; CHECK-NEXT: br i1 %flag
; CHECK:      {{^}}loop.us:
; CHECK-NEXT: br label %then.us
; CHECK-NOT:  @right
; CHECK:      {{^}}loop:
; CHECK-NEXT: br label %else
; CHECK-NOT:  call void @left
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

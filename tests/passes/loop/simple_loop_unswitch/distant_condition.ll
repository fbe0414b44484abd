; RUN: looppm opt -passes='loop(simple-loop-unswitch)' -verify-analysis-invalidation %s | FileCheck %s
; Folding the branch on %idle leaves it unused, but a loop pass must not erase it that far away.
; CHECK:      %idle = icmp
; CHECK:      br i1 %stop
; CHECK:      {{^}}loop:
; CHECK-NOT:  br i1
define void @f(i32 %n, i1 %stop) {
entry:
  %idle = icmp eq i32 %n, 0
  br label %preheader
preheader:
  br label %loop
loop:
  br i1 %stop, label %exit, label %body
body:
  br i1 %idle, label %loop, label %loop
exit:
  ret void
}

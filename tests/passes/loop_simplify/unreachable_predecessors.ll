; RUN: looppm opt -passes='loop-simplify,print<loops>' %s 2>&1 | FileCheck %s
; Even with unreachable blocks branching to them, the header ends up with two predecessors and the
; exit with one.
; CHECK:      containing: %loop<header><latch><exiting>{{$}}
; CHECK:      {{^}}loop:
; CHECK-NEXT: %i = phi i32 [ {{[^ ]+}}, %loop.preheader ], [ %next, %loop ]{{$}}
; CHECK:      br i1 %again, label %loop, label %exit.loopexit
define void @stray_edges(i1 %again) {
entry:
  br label %loop
dead:
  br i1 %again, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ 5, %dead ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The other exit is taken one iteration sooner.
; CHECK:      br i1 false, label %exit
; CHECK:      br i1 %more
define void @exit_never_taken() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %hit = icmp eq i32 %i, 100
  br i1 %hit, label %exit, label %latch
latch:
  call void (...) @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The back edge is taken once.
; CHECK:      br i1 %more, label %loop
define void @runs_twice() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void (...) @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

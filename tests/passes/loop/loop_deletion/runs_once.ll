; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The body stays, but as straight code.
; CHECK:      {{^}}loop:
; CHECK-NEXT: @use(i32 0)
; CHECK-NEXT: br label %exit
define void @runs_once() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void (...) @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

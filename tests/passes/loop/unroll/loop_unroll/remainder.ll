; RUN: looppm opt -passes='loop-unroll<count=2>' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Whole rounds run without the test, and a copy of the loop does the rest.
; CHECK:       {{^}}loop:
; CHECK:       call void @use(i32 %i)
; CHECK-NOT:   br
; CHECK:       call void @use(i32 %next)
; CHECK:       %rounds.next = sub i32 %rounds, 1
; CHECK:       {{^}}loop.epil:
; CHECK:       call void @use(i32 %i.epil)
; CHECK:       br i1 %more.epil, label %loop.epil, label %exit, !llvm.loop
declare void @use(i32)
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-reduce)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; The loop uses just its induction variable, so another would save nothing.
; CHECK:       new induction variables would cost what they save
; CHECK-NOT:   %reduced
; CHECK:       ret void
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i64)

; RUN: looppm opt -passes='loop(loop-reduce)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; A square does not grow by a fixed step, and an induction variable for it is not tried.
; CHECK:       new induction variables would cost what they save
; CHECK-NOT:   %reduced
; CHECK:       ret void
define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul i64 %i, %i
  call void @use(i64 %j)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i64)

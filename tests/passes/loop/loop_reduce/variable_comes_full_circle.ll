; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; The new induction variable repeats itself after 64 iterations of the 100, so the old test must
; stay.
; CHECK:       %reduced = phi i8
; CHECK:       icmp slt i64 %next, 100
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %low = trunc i64 %i to i8
  %j = mul i8 %low, 12
  call void @use(i8 %j)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i8)

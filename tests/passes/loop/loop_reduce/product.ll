; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; A product with an invariant becomes a sum. Its step may be zero, so it cannot count the trips.
; CHECK:       {{^}}loop:
; CHECK-NOT:   mul
; CHECK:       call void @use(i64 %reduced)
; CHECK-DAG:   %reduced.next = add i64 %reduced, %k
; CHECK-DAG:   icmp slt i64 %next, %n
define void @f(i64 noundef %k, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul nsw i64 %i, %k
  call void @use(i64 %j)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i64)

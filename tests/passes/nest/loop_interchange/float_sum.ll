; RUN: looppm opt -passes='loop(loop-interchange)' -pass-remarks=. -pass-remarks-missed=. -disable-output %s 2>&1 | FileCheck %s
; A floating-point sum must keep its order.
; CHECK: declined because loop columns carries %total {{.*}} would round differently
define float @f(ptr %a, i64 %n) {
entry:
  br label %columns
columns:
  %j = phi i64 [ 1, %entry ], [ %j.next, %columns.next ]
  %total = phi float [ 0.0, %entry ], [ %sum, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ 1, %columns ], [ %i.next, %rows ]
  %part = phi float [ %total, %columns ], [ %sum, %rows ]
  %cell = getelementptr inbounds [100 x i32], ptr %a, i64 %i, i64 %j
  %term = load float, ptr %cell
  %sum = fadd float %part, %term
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 64
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %exit
exit:
  ret float %sum
}

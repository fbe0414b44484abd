; RUN: looppm opt -passes='loop(loop-tile<size=16>)' -pass-remarks=. -pass-remarks-missed=. -disable-output %s 2>&1 | FileCheck %s
; The next column's read lies one row back, perhaps in a tile that is finished by then.
; CHECK: declined because the flow dependence [1 -1] {{.*}} would be reversed
define void @f(ptr %a, i64 %n) {
entry:
  br label %columns
columns:
  %j = phi i64 [ 1, %entry ], [ %j.next, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ 1, %columns ], [ %i.next, %rows ]
  %cell = getelementptr inbounds [100 x i32], ptr %a, i64 %i, i64 %j
  %near = getelementptr inbounds i32, ptr %cell, i64 99
  %old = load i32, ptr %near
  store i32 %old, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 64
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %exit
exit:
  ret void
}

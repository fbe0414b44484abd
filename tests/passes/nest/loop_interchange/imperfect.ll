; RUN: looppm opt -passes='loop(loop-interchange)' -pass-remarks=. -pass-remarks-missed=. -disable-output %s 2>&1 | FileCheck %s
; The store between the loops must run once per column.
; CHECK: declined because the nest is not perfect: the store in %columns.next is outside loop rows
define void @f(ptr %a, i64 %n) {
entry:
  br label %columns
columns:
  %j = phi i64 [ 1, %entry ], [ %j.next, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ 1, %columns ], [ %i.next, %rows ]
  %cell = getelementptr inbounds [100 x i32], ptr %a, i64 %i, i64 %j
  store i32 0, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 64
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  store i32 1, ptr %a
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-interchange)' -pass-remarks-missed=. %s 2>&1 | FileCheck %s
; RUN: looppm opt -passes='loop(loop-tile)' -pass-remarks-missed=. %s 2>&1 | FileCheck %s
; The inner loop stores 65 times and has 64 iterations. Visiting only those would lose a store.
; CHECK: declined because the header of loop rows has an effect, and runs once more than its body
define void @f(ptr %a) {
entry:
  br label %columns
columns:
  %j = phi i64 [ 0, %entry ], [ %j.next, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ 0, %columns ], [ %i.next, %rows.next ]
  %cell = getelementptr inbounds [100 x i32], ptr %a, i64 %i, i64 %j
  store i32 0, ptr %cell
  %more.rows = icmp slt i64 %i, 64
  br i1 %more.rows, label %rows.next, label %columns.next
rows.next:
  %i.next = add nsw i64 %i, 1
  br label %rows
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %exit
exit:
  ret void
}

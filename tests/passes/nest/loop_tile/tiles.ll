; RUN: looppm opt -passes='function(loop(loop-tile<size=16>),invalidate<all>,loop(loop-tile<size=16>),print<loops>)' -pass-remarks=. -pass-remarks-missed=. -disable-output %s 2>&1 | FileCheck %s
; Two loops become four, and a second run leaves those alone.
; CHECK:     cut columns, rows into tiles of 16
; CHECK-NOT: into tiles
; CHECK:     Loop at depth 4
; CHECK-NOT: Loop at depth 5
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
  %more.rows = icmp slt i64 %i.next, %n
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %exit
exit:
  ret void
}

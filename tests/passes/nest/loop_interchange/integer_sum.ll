; RUN: looppm opt -passes='loop(loop-interchange)' %s | FileCheck %s
; The sum is the same in any order, but on the way it may now overflow, so nsw goes.
; CHECK: {{^}}rows:
; CHECK: {{^}}columns:
; CHECK: %sum = add i32
define i32 @f(ptr %a, i64 %n) {
entry:
  br label %columns
columns:
  %j = phi i64 [ 1, %entry ], [ %j.next, %columns.next ]
  %total = phi i32 [ 0, %entry ], [ %sum, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ 1, %columns ], [ %i.next, %rows ]
  %part = phi i32 [ %total, %columns ], [ %sum, %rows ]
  %cell = getelementptr inbounds [100 x i32], ptr %a, i64 %i, i64 %j
  %term = load i32, ptr %cell
  %sum = add nsw i32 %part, %term
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 64
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %exit
exit:
  ret i32 %sum
}

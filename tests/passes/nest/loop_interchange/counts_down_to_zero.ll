; RUN: looppm opt -passes='loop(loop-interchange)' -pass-remarks=. -pass-remarks-missed=. %s 2>&1 | FileCheck %s
; From zero, the inner loop would run 2^64 times, which no induction variable holds. A guard rules
; that out.
; CHECK-DAG: function guarded: loop %columns: interchanged
; CHECK-DAG: function unguarded: loop %columns: declined because loop rows cannot be counted in 64 bits

define i32 @guarded(ptr %a, i64 %n) {
entry:
  %is.empty = icmp eq i64 %n, 0
  br i1 %is.empty, label %exit, label %columns
columns:
  %j = phi i64 [ 0, %entry ], [ %j.next, %columns.next ]
  %total = phi i32 [ 0, %entry ], [ %sum.next, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ %n, %columns ], [ %i.next, %rows ]
  %sum = phi i32 [ %total, %columns ], [ %sum.next, %rows ]
  %cell = getelementptr [100 x i32], ptr %a, i64 %i, i64 %j
  %x = load i32, ptr %cell
  %sum.next = add i32 %sum, %x
  %i.next = add i64 %i, -1
  %more.rows = icmp ne i64 %i.next, 0
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %done
done:
  ret i32 %sum.next
exit:
  ret i32 0
}

define i32 @unguarded(ptr %a, i64 %n) {
entry:
  br label %columns
columns:
  %j = phi i64 [ 0, %entry ], [ %j.next, %columns.next ]
  %total = phi i32 [ 0, %entry ], [ %sum.next, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ %n, %columns ], [ %i.next, %rows ]
  %sum = phi i32 [ %total, %columns ], [ %sum.next, %rows ]
  %cell = getelementptr [100 x i32], ptr %a, i64 %i, i64 %j
  %x = load i32, ptr %cell
  %sum.next = add i32 %sum, %x
  %i.next = add i64 %i, -1
  %more.rows = icmp ne i64 %i.next, 0
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 90
  br i1 %more.columns, label %columns, label %done
done:
  ret i32 %sum.next
}

; RUN: looppm opt -passes='loop(loop-interchange)' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; By columns the maximum is 0 and then 7. By rows it is also 1, which the range rules out.
; CHECK: the order is now rows, columns
; CHECK: %most = call i32 @llvm.umax
@a = global [2 x [2 x i32]] [[2 x i32] [i32 0, i32 1], [2 x i32] [i32 7, i32 0]]
define i32 @main() {
entry:
  br label %columns
columns:
  %j = phi i64 [ 0, %entry ], [ %j.next, %columns.next ]
  %total = phi i32 [ 0, %entry ], [ %most, %columns.next ]
  br label %rows
rows:
  %i = phi i64 [ 0, %columns ], [ %i.next, %rows ]
  %part = phi i32 [ %total, %columns ], [ %most, %rows ]
  %cell = getelementptr inbounds [2 x i32], ptr @a, i64 %i, i64 %j
  %term = load i32, ptr %cell
  %most = call range(i32 7, 1) i32 @llvm.umax.i32(i32 %part, i32 %term)
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 2
  br i1 %more.rows, label %rows, label %columns.next
columns.next:
  %j.next = add nsw i64 %j, 1
  %more.columns = icmp slt i64 %j.next, 2
  br i1 %more.columns, label %columns, label %exit
exit:
  ret i32 %most
}
declare i32 @llvm.umax.i32(i32, i32)

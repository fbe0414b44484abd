; RUN: looppm opt -passes='loop(loop-interchange)' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; Both guards need %less, which leaves the nest once and stays above both.
; CHECK:      the order is now lk, lj, li
; CHECK:      {{^}}entry:
; CHECK-NEXT: %less = sub
; CHECK:      %one = icmp
; CHECK:      %other = icmp
; CHECK:      br i1
@a = global [8 x [8 x [8 x i32]]] zeroinitializer
define void @f(i32 %n) {
entry:
  br label %li
li:
  %i = phi i64 [ 0, %entry ], [ %i.next, %li.end ]
  %less = sub i32 %n, 1
  %one = icmp sgt i32 %less, 0
  br i1 %one, label %lj, label %li.end
lj:
  %j = phi i64 [ 0, %li ], [ %j.next, %lj.end ]
  %other = icmp slt i32 %less, 9
  br i1 %other, label %lk, label %lj.end
lk:
  %k = phi i64 [ 0, %lj ], [ %k.next, %lk ]
  %p = getelementptr inbounds [8 x [8 x i32]], ptr @a, i64 %k, i64 %j, i64 %i
  store i32 1, ptr %p
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 8
  br i1 %k.more, label %lk, label %lj.end
lj.end:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 8
  br i1 %j.more, label %lj, label %li.end
li.end:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 8
  br i1 %i.more, label %li, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; A `size_t` induction variable might pass the largest signed number, but `nuw` says that no index
; does.
; CHECK:      fused with loop second
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %i.next = add i64 %i, 1
  %a.i = getelementptr inbounds nuw i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %i.more = icmp ult i64 %i.next, %n
  br i1 %i.more, label %first, label %between
between:
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %j.next = add i64 %j, 1
  %a.j = getelementptr inbounds nuw i32, ptr %a, i64 %j
  %x = load i32, ptr %a.j
  %b.j = getelementptr inbounds nuw i32, ptr %b, i64 %j
  store i32 %x, ptr %b.j
  %j.more = icmp ult i64 %j.next, %n
  br i1 %j.more, label %second, label %exit
exit:
  ret void
}

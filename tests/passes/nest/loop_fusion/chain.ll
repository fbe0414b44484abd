; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; Three loops that test at the top, as clang leaves them, become one.
; CHECK:      fused with loop second
; CHECK:      fused with loop third
; CHECK-NOT:  declined
; CHECK:      {{^}}first.body:
; CHECK-NOT:  br
; CHECK:      store i32 1
; CHECK-NOT:  br
; CHECK:      store i32 %x
; CHECK-NOT:  br
; CHECK:      store i32 3
; CHECK:      br label %first
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first.body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %first.body, label %second
first.body:
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %i.next = add nsw i64 %i, 1
  br label %first
second:
  %j = phi i64 [ 0, %first ], [ %j.next, %second.body ]
  %j.more = icmp slt i64 %j, %n
  br i1 %j.more, label %second.body, label %third
second.body:
  %a.j = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %a.j
  %b.j = getelementptr inbounds i32, ptr %b, i64 %j
  store i32 %x, ptr %b.j
  %j.next = add nsw i64 %j, 1
  br label %second
third:
  %k = phi i64 [ 0, %second ], [ %k.next, %third.body ]
  %k.more = icmp slt i64 %k, %n
  br i1 %k.more, label %third.body, label %exit
third.body:
  %a.k = getelementptr inbounds i32, ptr %a, i64 %k
  store i32 3, ptr %a.k
  %k.next = add nsw i64 %k, 1
  br label %third
exit:
  ret void
}

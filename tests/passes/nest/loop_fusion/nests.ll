; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; Nests are fused level by level. The outer induction variables stay readable as the guards are
; merged.
; CHECK:      fused with loop second
; CHECK:      fused with loop third
; CHECK:      fused with loop second.inner
; CHECK:      fused with loop third.inner
; CHECK:      store i32 1
; CHECK-NOT:  br
; CHECK:      store i32 2
; CHECK-NOT:  br
; CHECK:      store i32 3
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  %any = icmp slt i64 0, %n
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first.latch ]
  br i1 %any, label %first.inner, label %first.latch
first.inner:
  %j = phi i64 [ 0, %first ], [ %j.next, %first.inner ]
  %j.next = add nsw i64 %j, 1
  %i.cell = getelementptr inbounds [64 x i32], ptr %a, i64 %i, i64 %j
  store i32 1, ptr %i.cell
  %j.more = icmp slt i64 %j.next, 64
  br i1 %j.more, label %first.inner, label %first.latch
first.latch:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 8
  br i1 %i.more, label %first, label %second
second:
  %k = phi i64 [ 0, %first.latch ], [ %k.next, %second.latch ]
  br i1 %any, label %second.inner, label %second.latch
second.inner:
  %l = phi i64 [ 0, %second ], [ %l.next, %second.inner ]
  %l.next = add nsw i64 %l, 1
  %k.cell = getelementptr inbounds [64 x i32], ptr %a, i64 %k, i64 %l
  store i32 2, ptr %k.cell
  %l.more = icmp slt i64 %l.next, 64
  br i1 %l.more, label %second.inner, label %second.latch
second.latch:
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 8
  br i1 %k.more, label %second, label %third
third:
  %p = phi i64 [ 0, %second.latch ], [ %p.next, %third.latch ]
  br i1 %any, label %third.inner, label %third.latch
third.inner:
  %q = phi i64 [ 0, %third ], [ %q.next, %third.inner ]
  %q.next = add nsw i64 %q, 1
  %p.cell = getelementptr inbounds [64 x i32], ptr %a, i64 %p, i64 %q
  store i32 3, ptr %p.cell
  %q.more = icmp slt i64 %q.next, 64
  br i1 %q.more, label %third.inner, label %third.latch
third.latch:
  %p.next = add nsw i64 %p, 1
  %p.more = icmp slt i64 %p.next, 8
  br i1 %p.more, label %third, label %exit
exit:
  ret void
}

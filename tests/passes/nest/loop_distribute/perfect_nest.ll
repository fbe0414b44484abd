; RUN: looppm opt -passes='loop-distribute,loop(loop-interchange)' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; Once the clearing has a loop of its own, the nest is perfect and can be interchanged.
; CHECK:      loop %outer: distributed into 2 loops
; CHECK:      interchanged; the order is now inner, outer
; CHECK-NOT:  inner.part1
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %outer.latch ]
  %j.more = icmp slt i64 %j, 64
  br i1 %j.more, label %outer.body, label %exit
outer.body:
  %a.j = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 0, ptr %a.j
  br label %inner
inner:
  %k = phi i64 [ 0, %outer.body ], [ %k.next, %inner.body ]
  %k.more = icmp slt i64 %k, 64
  br i1 %k.more, label %inner.body, label %outer.latch
inner.body:
  %b.kj = getelementptr inbounds [64 x i32], ptr %b, i64 %k, i64 %j
  %x = load i32, ptr %b.kj
  %old = load i32, ptr %a.j
  %new = add i32 %old, %x
  store i32 %new, ptr %a.j
  %k.next = add nsw i64 %k, 1
  br label %inner
outer.latch:
  %j.next = add nsw i64 %j, 1
  br label %outer
exit:
  ret void
}

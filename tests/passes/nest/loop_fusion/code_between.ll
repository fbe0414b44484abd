; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; What the second loop needs goes before the fused loop, and the rest after it.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %k = load i32, ptr %b
; CHECK:      {{^}}first:
; CHECK:      store i32 1
; CHECK:      store i32 %k
; CHECK:      {{^}}between:
; CHECK-NEXT: store i32 9, ptr %a
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %first, label %between
between:
  %k = load i32, ptr %b
  store i32 9, ptr %a
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %j.next = add nsw i64 %j, 1
  %b.j = getelementptr inbounds i32, ptr %b, i64 %j
  store i32 %k, ptr %b.j
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %second, label %exit
exit:
  ret void
}

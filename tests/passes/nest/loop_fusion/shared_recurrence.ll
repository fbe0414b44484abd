; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; `t = x - t` is no reduction, so it cannot start before the sum is known.
; CHECK:      a result of loop first
; CHECK:      {{^}}second:
define i32 @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %s = phi i32 [ 5, %entry ], [ %s.next, %first ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  %y = load i32, ptr %a.i
  %s.next = add nsw i32 %s, %y
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %first, label %between
between:
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %t = phi i32 [ %s.next, %between ], [ %t.next, %second ]
  %j.next = add nsw i64 %j, 1
  %b.j = getelementptr inbounds i32, ptr %b, i64 %j
  %x = load i32, ptr %b.j
  %t.next = sub i32 %x, %t
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %second, label %exit
exit:
  ret i32 %t.next
}

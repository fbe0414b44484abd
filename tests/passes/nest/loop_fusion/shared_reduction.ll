; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; The product starts over from one, without its promise of no overflow, and is combined with the sum
; afterward.
; CHECK:      %t = phi i32 [ 1, %entry ]
; CHECK:      %s.next = add nsw i32 %s, %y
; CHECK:      %t.next = mul i32 %t, %x
; CHECK:      [[ALL:%.+]] = mul i32 %s.next.lcssa, %t.next.lcssa
; CHECK-NEXT: ret i32 [[ALL]]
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
  %t.next = mul nsw i32 %t, %x
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %second, label %exit
exit:
  ret i32 %t.next
}

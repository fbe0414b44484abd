; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; The second statement feeds the first in the next iteration, so its loop comes first.
; CHECK:      {{^}}loop.part1:
; CHECK:      store i32 7
; CHECK:      {{^}}loop:
; CHECK:      %x = load
; CHECK:      store i32 %x
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %a.i
  %b.i = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %x, ptr %b.i
  %a.i.next = getelementptr inbounds i32, ptr %a, i64 %i.next
  store i32 7, ptr %a.i.next
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  ret void
}

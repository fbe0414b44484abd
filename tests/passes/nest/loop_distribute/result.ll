; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; The sum is computed by the first loop and used after the second. The induction variable needs no
; loop of its
; own.
; CHECK:      distributed into 2 loops
; CHECK:      {{^}}loop.part1:
; CHECK:      %sum.next.part1 = add
; CHECK:      [[SUM:%.+]] = phi i64 [ %sum.next.part1, %loop.part1 ]
; CHECK:      {{^}}loop:
; CHECK-NOT:  %sum.next =
; CHECK:      {{^}}exit:
; CHECK:      phi i64 [ [[SUM]], %loop ]
define i64 @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %sum.next, %loop ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %a.i
  %wide = sext i32 %x to i64
  %sum.next = add i64 %sum, %wide
  %b.i = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 2, ptr %b.i
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  %r = add i64 %sum.next, %i
  ret i64 %r
}

; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; A branch stays only in the loop whose statement it guards.
; CHECK:      {{^}}loop.part1:
; CHECK-NOT:  %odd
; CHECK:      store i32 1
; CHECK:      {{^}}loop:
; CHECK:      br i1 %odd, label %then
; CHECK:      {{^}}then:
; CHECK:      store i32 2
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %odd = trunc i64 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %b.i = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 2, ptr %b.i
  br label %latch
latch:
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; Each loop repeats the test of a second exit, so both stop in the same iteration.
; CHECK:      {{^}}loop.part1:
; CHECK:      br i1 %stop.part1
; CHECK:      store i32 1
; CHECK:      {{^}}loop:
; CHECK:      br i1 %stop,
; CHECK:      store i32 2
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %i.next = add nsw i64 %i, 1
  %square = mul i64 %i, %i
  %stop = icmp eq i64 %square, 49
  br i1 %stop, label %exit, label %latch
latch:
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %b.i = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 2, ptr %b.i
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  ret void
}

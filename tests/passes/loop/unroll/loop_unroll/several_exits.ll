; RUN: looppm opt -passes='loop-unroll<count=2>' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Only the counted test goes. Both copies and the remainder keep the other.
; CHECK:       br i1 %stop, label %early
; CHECK-NOT:   %more =
; CHECK:       br i1 %stop.1, label %early
; CHECK:       br i1 %stop.epil, label %early
; CHECK:       br i1 %more.epil,
declare i1 @found(i32)
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %stop = call i1 @found(i32 %i)
  br i1 %stop, label %early, label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
early:
  ret i32 %i
exit:
  ret i32 -1
}

; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The loop decides which value is returned.
; CHECK:      br i1 %more, label %loop
define i32 @two_exits(i32 %key, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %hit = icmp eq i32 %i, %key
  br i1 %hit, label %found, label %latch
found:
  ret i32 1
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ 0, %latch ]
  ret i32 %result
}

; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Every copy keeps the exit that cannot be counted, and brings its own value there.
; CHECK:       call i1 @found(i32 0)
; CHECK-NEXT:  br i1 %stop, label %early
; CHECK:       call i1 @found(i32 1)
; CHECK-NEXT:  br i1 %stop.1, label %early
; CHECK-NOT:   %more
; CHECK:       phi i32 [ 0, %entry ], [ 1, %latch ]
declare i1 @found(i32)
define i32 @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %stop = call i1 @found(i32 %i)
  br i1 %stop, label %early, label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %loop, label %exit
early:
  ret i32 %i
exit:
  ret i32 -1
}

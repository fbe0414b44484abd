; RUN: looppm opt -passes=sccp %s | FileCheck %s
; %x is 1 as long as %reset never runs, and the other way around. %i does vary.
; CHECK:      loop:
; CHECK-NEXT: %i = phi
; CHECK-NEXT: br label %latch
; CHECK-NOT:  reset:
; CHECK:      br i1 %more, label %loop, label %exit
; CHECK:      ret i32 1
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %y, %latch ]
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %changed = icmp ne i32 %x, 1
  br i1 %changed, label %reset, label %latch
reset:
  br label %latch
latch:
  %y = phi i32 [ 2, %reset ], [ %x, %loop ]
  %next = add i32 %i, %y
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %y
}

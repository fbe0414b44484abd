; RUN: looppm opt -passes='lcssa,verify<lcssa>' %s | FileCheck %s
; The result of an invoke does not exist on its unwind edge, but earlier values do.
; CHECK:      {{^}}exit:
; CHECK-NEXT: %next.lcssa = phi i32 [ %next, %latch ]
; CHECK-NEXT: ret i32 %next.lcssa
; CHECK:      {{^}}pad:
; CHECK-NEXT: %i.lcssa = phi i32 [ %i, %loop ]
; CHECK-NEXT: landingpad
; CHECK:      ret i32 %i.lcssa
define i32 @may_throw(i1 %again) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = invoke i32 @step(i32 %i) to label %latch unwind label %pad
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
pad:
  %exception = landingpad { ptr, i32 } cleanup
  ret i32 %i
}

declare i32 @step(i32)
declare i32 @personality(...)

; RUN: looppm opt -passes=loop-simplify %s | FileCheck %s
; The normal edge of an invoke can move. Its unwind edge must go straight to a landing pad.
; CHECK:      %first = invoke
; CHECK-NEXT: to label %loop.preheader unwind label %pad
; CHECK:      %i = phi i32 [ %first, %loop.preheader ], [ %next, %loop ]
; CHECK:      to label %loop unwind label %pad{{$}}
define void @until_it_throws() personality ptr @personality {
entry:
  %first = invoke i32 @step(i32 0) to label %loop unwind label %pad
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %next = invoke i32 @step(i32 %i) to label %loop unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  ret void
}

declare i32 @step(i32)
declare i32 @personality(...)

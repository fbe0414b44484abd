; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; %start can only be %n, but %n does not exist on the edge from the landing pad.
; CHECK: add i32 %start, 300
define i32 @decided_phi_of_invoke() personality ptr @personality {
entry:
  %n = invoke i32 @get() to label %normal unwind label %pad
normal:
  br label %merge
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br i1 true, label %failed, label %merge
failed:
  ret i32 0
merge:
  %start = phi i32 [ %n, %normal ], [ 0, %pad ]
  br label %loop
loop:
  %i = phi i32 [ 0, %merge ], [ %next, %loop ]
  %sum = phi i32 [ %start, %merge ], [ %total, %loop ]
  %total = add i32 %sum, 3
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %total
}

declare i32 @get()
declare i32 @personality(...)

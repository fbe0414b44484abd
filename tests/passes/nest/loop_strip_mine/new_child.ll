; RUN: looppm opt -passes='loop(loop-strip-mine<size=8>)' -pass-remarks=. -pass-remarks-missed=. -disable-output %s 2>&1 | FileCheck %s
; The order stays, so a call is no obstacle. The new child is visited, and then the loop again.
; CHECK:      loop %loop: cut into strips of 8
; CHECK-NEXT: loop %loop.step: declined because it has been cut
; CHECK-NEXT: loop %loop: declined because it has been cut
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %hash = phi i32 [ 7, %entry ], [ %mixed, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %mixed = call i32 @mix(i32 %hash, i32 %i)
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %hash
}

declare i32 @mix(i32, i32)

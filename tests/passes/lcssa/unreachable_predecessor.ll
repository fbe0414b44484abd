; RUN: looppm opt -passes='lcssa,verify<lcssa>' %s | FileCheck %s
; An unreachable predecessor brings no value to the exit phi, and its own uses need no phi.
; CHECK:      {{^}}dead:
; CHECK-NEXT: %stray = add i32 %value, 1
; CHECK:      {{^}}exit:
; CHECK-NEXT: %value.lcssa = phi i32 [ %value, %loop ], [ poison, %dead ]
; CHECK-NEXT: ret i32 %value.lcssa
define i32 @stray_edge(i1 %again) {
entry:
  br label %loop
loop:
  %value = call i32 @next()
  br i1 %again, label %loop, label %exit
dead:
  %stray = add i32 %value, 1
  br label %exit
exit:
  ret i32 %value
}

declare i32 @next()

; RUN: looppm opt -passes=verify %s | FileCheck %s
; RUN: not looppm opt -passes='verify<lcssa>' %s 2>&1 | FileCheck %s --check-prefix=OPEN
; RUN: not looppm opt -passes='function(verify<lcssa>)' %s 2>&1 | FileCheck %s --check-prefix=OPEN
; A loop need be closed only on request. The verifier is required, so optnone does not stop it.
; CHECK:     ret i32 %next
; OPEN:      block %exit: %next leaves the loop %loop without a phi at the exit
; OPEN-NEXT: ret i32 %next
define i32 @open(i1 %again) noinline optnone {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; The phi is looked at before the addition that feeds it folds, and again afterward.
; CHECK-NOT: phi
; CHECK:     ret i32 %x
define i32 @back_edge(i32 %x, i1 %more) {
entry:
  br label %loop
loop:
  %value = phi i32 [ %x, %entry ], [ %same, %loop ]
  %same = add i32 %value, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %same
}

; RUN: looppm opt -passes=adce -S %s | FileCheck %s
; The branch chooses between returning and never returning.
; CHECK:      br i1 %c, label %forever, label %exit
define void @f(i1 %c) {
entry:
  br i1 %c, label %forever, label %exit
forever:
  br label %forever
exit:
  ret void
}

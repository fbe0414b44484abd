; RUN: looppm opt -passes='loop(loop-simplifycfg)' -S %s | FileCheck %s
; Blocks before and after the loop are for simplifycfg.
; CHECK:      br i1 true, label %preheader
; CHECK:      preheader:
; CHECK:      after:
; CHECK-NEXT: br label %exit
define void @f(i1 %c) {
entry:
  br i1 true, label %preheader, label %exit
preheader:
  br label %loop
loop:
  br i1 %c, label %loop, label %after
after:
  br label %exit
exit:
  ret void
}

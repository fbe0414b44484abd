; RUN: looppm opt -passes='loop(loop-simplifycfg)' -S %s | FileCheck %s
; Folding one branch ends both the loop and the loop around it.
; CHECK:      inner:
; CHECK-NEXT: call void @work(i32 1)
; CHECK-NEXT: br label %exit
; CHECK-NOT:  latch
define void @f(i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  call void @work(i32 1)
  br i1 true, label %exit, label %latch
latch:
  br i1 %c, label %inner, label %outer
exit:
  ret void
}

declare void @work(i32)

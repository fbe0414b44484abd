; RUN: looppm opt -passes='loop(loop-simplifycfg)' -S %s | FileCheck %s
; The constant branch cuts off an inner loop, and what is left merges into one block.
; CHECK:      header:
; CHECK-NEXT: call void @work(i32 2)
; CHECK-NEXT: br i1 %c, label %header, label %exit, !llvm.loop !0
; CHECK-NOT:  inner
define void @f(i1 %c) {
entry:
  br label %header
header:
  br i1 false, label %inner, label %latch
inner:
  call void @work(i32 1)
  br i1 %c, label %inner, label %latch
latch:
  call void @work(i32 2)
  br i1 %c, label %header, label %exit, !llvm.loop !0
exit:
  ret void
}

declare void @work(i32)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

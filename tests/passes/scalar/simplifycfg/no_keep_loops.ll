; RUN: looppm opt -passes='simplifycfg<no-keep-loops>' -S %s | FileCheck %s
; The empty latch goes, and each new latch gets its hints.
; CHECK:      br i1 %c, label %then, label %header, !llvm.loop !0
; CHECK:      br label %header, !llvm.loop !0
; CHECK-NOT:  latch:
define void @f(i1 %c) {
entry:
  br label %header
header:
  call void @work(i32 1)
  br i1 %c, label %then, label %latch
then:
  call void @work(i32 2)
  br label %latch
latch:
  br label %header, !llvm.loop !0
}

declare void @work(i32)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

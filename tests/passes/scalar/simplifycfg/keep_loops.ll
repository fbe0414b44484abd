; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The empty latch stays, or the loop would have two.
; CHECK:      latch:
; CHECK-NEXT: br label %header, !llvm.loop !0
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

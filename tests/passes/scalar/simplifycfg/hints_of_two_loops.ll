; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; Without the outer latch, the inner one would hand the outer loop's hints to the inner loop.
; CHECK:      br i1 %more, label %inner, label %latch{{$}}
; CHECK:      br label %outer, !llvm.loop !0
define void @f() {
entry:
  br label %outer
outer:
  call void @work(i32 1)
  br label %inner
inner:
  %more = call i1 @step()
  br i1 %more, label %inner, label %latch
latch:
  br label %outer, !llvm.loop !0
}

declare void @work(i32)
declare i1 @step()

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

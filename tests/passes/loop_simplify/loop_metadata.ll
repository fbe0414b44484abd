; RUN: looppm opt -passes=loop-simplify %s | FileCheck %s
; A loop's properties are read from its latch, so they move there. Branch weights stay.
; CHECK:      br i1 %a, label %loop.backedge, label %more, !prof !1{{$}}
; CHECK:      br i1 %b, label %loop.backedge, label %exit{{$}}
; CHECK:      {{^}}loop.backedge:
; CHECK-NEXT: br label %loop, !llvm.loop !0
define void @two_latches(i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  br i1 %a, label %loop, label %more, !prof !1, !llvm.loop !0
more:
  br i1 %b, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !2}
!1 = !{!"branch_weights", i32 9, i32 1}
!2 = !{!"llvm.loop.unroll.disable"}

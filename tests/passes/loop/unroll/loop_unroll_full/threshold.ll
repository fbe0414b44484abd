; RUN: looppm opt -passes='loop(loop-unroll-full)' -pass-remarks-missed=unroll -verify-each -verify-analysis-invalidation %s 2>&1 | FileCheck %s
; A loop is too large to unroll unless a hint asks for it.
; CHECK:       and the threshold is 150
; CHECK-LABEL: @plain(
; CHECK:       br i1 %more, label %loop, label %exit
; CHECK-LABEL: @full(
; CHECK-NOT:   phi
; CHECK:       call void @use(i32 99)
; CHECK-NOT:   !llvm.loop
declare void @use(i32)
define void @plain() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @full() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"}

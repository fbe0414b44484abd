; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Each of these hints keeps a small loop as it is.
; CHECK-LABEL: @disabled(
; CHECK:       br i1 %more, label %loop, label %exit, !llvm.loop
; CHECK-LABEL: @once(
; CHECK:       br i1 %more, label %loop, label %exit, !llvm.loop
; CHECK-LABEL: @not_forced(
; CHECK:       br i1 %more, label %loop, label %exit, !llvm.loop
; CHECK-LABEL: @fewer(
; CHECK:       br i1 %more, label %loop, label %exit, !llvm.loop
declare void @use(i32)
define void @disabled() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
define void @once() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit, !llvm.loop !2
exit:
  ret void
}
define void @not_forced() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit, !llvm.loop !4
exit:
  ret void
}
define void @fewer() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit, !llvm.loop !6
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 1}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.disable_nonforced"}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.unroll.count", i32 2}

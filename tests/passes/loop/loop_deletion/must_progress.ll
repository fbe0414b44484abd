; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The language says that this loop ends.
; CHECK:      entry:
; CHECK-NEXT: br label %exit
; CHECK-NOT:  phi
define void @must_progress(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

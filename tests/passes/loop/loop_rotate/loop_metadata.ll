; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; The hints belong on the new latch, and not on the guard.
; CHECK: br i1 %more.first, label %body.lr.ph, label %exit{{$}}
; CHECK: br i1 %more, label %body, label %test.exit_crit_edge, !llvm.loop !0
define void @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  call void @use(i32 %i)
  br label %test, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

declare void @use(i32)

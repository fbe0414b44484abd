; RUN: looppm opt -passes='loop(loop-unroll-full)' -pass-remarks-missed=unroll -verify-each -verify-analysis-invalidation %s 2>&1 | FileCheck %s
; No hint gets a loop past the limit on growth.
; CHECK:       2000000000 copies would count as 10000000000 instructions, and the limit is 50000
; CHECK:       br i1 %more, label %loop, label %exit
declare void @use(i32)
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 2000000000
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"}

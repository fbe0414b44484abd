; RUN: looppm opt -passes='loop-unroll<count=2>' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The hint wins over the option, and is used up. Other hints stay.
; CHECK-COUNT-3: call void @use
; CHECK-NOT:   call void
; CHECK:       label %exit, !llvm.loop ![[LOOP:[0-9]+]]
; CHECK:       ![[OFF:[0-9]+]] = !{!"llvm.loop.unroll.disable"}
; CHECK-NEXT:  ![[LOOP]] = distinct !{![[LOOP]], !2, ![[OFF]]}
declare void @use(i32)
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 300
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.unroll.count", i32 3}
!2 = !{!"llvm.loop.mustprogress"}

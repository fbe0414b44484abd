; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; A hint forbids it.
; CHECK:      a hint on loop loop forbids it
; CHECK-NOT:  .part1
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %b.i = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 2, ptr %b.i
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}

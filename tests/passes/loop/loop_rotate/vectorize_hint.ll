; RUN: looppm opt -passes='loop(loop-rotate<no-header-duplication>)' %s | FileCheck %s
; A vectorizer needs a rotated loop, so the hint outweighs the option.
; CHECK: {{^}}body.lr.ph:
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
!1 = !{!"llvm.loop.vectorize.enable", i1 true}

declare void @use(i32)

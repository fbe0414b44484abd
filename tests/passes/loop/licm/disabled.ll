; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The multiplication is invariant, but llvm.licm.disable keeps it in the loop.
; CHECK-LABEL: {{^}}loop:
; CHECK: mul i32
define void @f(ptr noalias %a, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%i1, %loop]
  %m = mul i32 %x, %y
  store volatile i32 %m, ptr %a
  %i1 = add i32 %i, 1
  %c = icmp slt i32 %i1, %x
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.licm.disable"}

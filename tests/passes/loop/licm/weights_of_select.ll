; RUN: looppm opt -passes='loop(licm)' -S %s | FileCheck %s
; Branch weights may stand on a select, but not on the comparison that replaces it.
; CHECK-LABEL: define void @f
; CHECK-NOT: icmp {{.*}}!prof
; CHECK: ret void
define void @f(i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%n, %loop]
  store volatile i32 %i, ptr %p
  %n = add i32 %i, 1
  %c1 = icmp slt i32 %n, %a
  %c2 = icmp slt i32 %n, %b
  %c = select i1 %c1, i1 %c2, i1 false, !prof !0
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
!0 = !{!"branch_weights", i32 2000, i32 1}

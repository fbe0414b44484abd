; RUN: looppm opt -passes='print<postdomtree>' -disable-output %s 2>&1 | FileCheck %s
; The endless loop is a root, so no block post-dominates the branch that may enter it.
; CHECK:      PostDominatorTree for function: f
; CHECK:      [1] <<exit node>> {0,9} [0]
; CHECK-NEXT: [2] %exit {1,4} [1]
; CHECK-NEXT: [3] %then {2,3} [2]
; CHECK-NEXT: [2] %entry {5,6} [1]
; CHECK-NEXT: [2] %forever {7,8} [1]
; CHECK-NEXT: Roots: %exit %forever
define void @f(i1 %c) {
entry:
  br i1 %c, label %then, label %forever
then:
  br label %exit
forever:
  br label %forever
exit:
  ret void
}

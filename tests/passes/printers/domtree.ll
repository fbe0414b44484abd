; RUN: looppm opt -passes='print<domtree>' -disable-output %s 2>&1 | FileCheck %s --strict-whitespace
; Children are in the order that a search of the CFG meets them. Unreachable blocks are left out.
; CHECK:      {{^}}DominatorTree for function: diamond
; CHECK-NEXT: {{^}}=============================--------------------------------{{$}}
; CHECK-NEXT: {{^}}Inorder Dominator Tree:{{ $}}
; CHECK-NEXT: {{^}}  [1] %entry {0,9} [0]
; CHECK-NEXT: {{^}}    [2] %then {1,2} [1]
; CHECK-NEXT: {{^}}    [2] %join {3,6} [1]
; CHECK-NEXT: {{^}}      [3] %exit {4,5} [2]
; CHECK-NEXT: {{^}}    [2] %else {7,8} [1]
; CHECK-NEXT: {{^}}Roots: %entry
define void @diamond(i1 %flag) {
entry:
  br i1 %flag, label %then, label %else
else:
  br label %join
then:
  br label %join
dead:
  br label %exit
join:
  br label %exit
exit:
  ret void
}

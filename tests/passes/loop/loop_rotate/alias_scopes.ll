; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; The load and the store are apart within one iteration, but will be from different ones.
; CHECK: %seen.first = load i32, ptr %p, align 4{{$}}
; CHECK: %seen = load i32, ptr %p, align 4{{$}}
define void @count(ptr %p, ptr %q) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %seen = load i32, ptr %p, align 4, !alias.scope !0
  %more = icmp slt i32 %i, %seen
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  store i32 %i, ptr %q, !noalias !0
  br label %test
exit:
  ret void
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The promise holds within one iteration, so it must not relate one copy to another.
; CHECK:       %x = load i32, ptr %p{{.*}}, !alias.scope
; CHECK:       store i32 %x, ptr %q{{.*}}, !noalias
; CHECK:       %x.1 = load i32, ptr %p{{[^!]*$}}
; CHECK-NEXT:  store i32 %x.1, ptr %q{{[^!]*$}}
declare void @llvm.experimental.noalias.scope.decl(metadata)
define void @f(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %x = load i32, ptr %p, !alias.scope !0
  store i32 %x, ptr %q, !noalias !0
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

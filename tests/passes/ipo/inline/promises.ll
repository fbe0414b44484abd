; RUN: looppm opt -passes='cgscc(inline)' %s | FileCheck %s
; The scopes hold within one call, so each copy has its own. The callee's loop may run for ever.
; CHECK-LABEL: define void @swaps(
; CHECK-NEXT:    scope.decl(metadata !9)
; CHECK-NEXT:    load i32, ptr %p, !alias.scope !9
; CHECK-NEXT:    store i32 {{.*}}, ptr %q, !noalias !9
; CHECK-NEXT:    scope.decl(metadata !6)
; CHECK-NEXT:    load i32, ptr %q, !alias.scope !6
; CHECK:       define void @waits(i1 %c) nounwind {
declare void @llvm.experimental.noalias.scope.decl(metadata)
define internal void @copy(ptr %from, ptr %to) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %x = load i32, ptr %from, !alias.scope !3
  store i32 %x, ptr %to, !noalias !3
  ret void
}
define void @swaps(ptr %p, ptr %q) {
  call void @copy(ptr %p, ptr %q)
  call void @copy(ptr %q, ptr %p)
  ret void
}
define internal void @spin(i1 %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
define void @waits(i1 %c) mustprogress nounwind {
  call void @spin(i1 %c)
  ret void
}
!1 = distinct !{!1}
!2 = distinct !{!2, !1}
!3 = !{!2}

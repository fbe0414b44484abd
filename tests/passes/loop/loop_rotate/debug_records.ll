; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; A debugger sees the induction variable start at 0, follow the new phi, and then take its next
; value.
; CHECK:      {{^}}entry:
; CHECK-NEXT: #dbg_value(i32 0, !4
; CHECK:      {{^}}body:
; CHECK-NEXT: %i = phi
; CHECK-NEXT: #dbg_value(i32 %i, !4
; CHECK:      #dbg_value(i32 %i, !6
; CHECK:      #dbg_value(i32 %next, !4
define void @count(i32 %n) !dbg !3 {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !4, !DIExpression(), !5)
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
    #dbg_value(i32 %i, !6, !DIExpression(), !5)
  call void @use(i32 %i)
  br label %test
exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "count", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "i", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILocalVariable(name: "copy", scope: !3)

declare void @use(i32)

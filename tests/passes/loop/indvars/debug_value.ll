; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The variable follows the wide induction variable.
; CHECK:      %i = phi i64
; CHECK-NEXT: #dbg_value(i64 %i
target datalayout = "n32:64"

define void @debug_value(i32 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !4, !DIExpression(), !5)
  %index = sext i32 %i to i64
  call void (...) @use(i64 %index)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "count", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "i", scope: !3, file: !1)
!5 = !DILocation(line: 1, scope: !3)
declare void @use(...)

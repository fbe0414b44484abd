; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; Each copy shows its own value, and the first is not passed off as the final one.
; CHECK:       #dbg_value(i32 0, !5,
; CHECK-NEXT:  call void @use(i32 0), !dbg !7
; CHECK-NEXT:  #dbg_value(i32 1, !5,
; CHECK-NEXT:  call void @use(i32 1), !dbg !7
; CHECK:       #dbg_value(i32 poison, !5,
declare void @use(i32)
define void @f() !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !5, !DIExpression(), !7)
  call void @use(i32 %i), !dbg !7
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %loop, label %exit, !llvm.loop !8
exit:
    #dbg_value(i32 %i, !5, !DIExpression(), !7)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "i", scope: !3, file: !1, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 3, scope: !3)
!8 = distinct !{!8, !DILocation(line: 2, scope: !3)}

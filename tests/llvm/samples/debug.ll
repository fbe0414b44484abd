define i32 @f(i32 %a) !dbg !3 {
entry:
  %x = alloca i32, align 4, !DIAssignID !9
    #dbg_declare(ptr %x, !5, !DIExpression(), !7)
  store i32 %a, ptr %x, align 4, !dbg !7
    #dbg_value(!DIArgList(i32 %a, i32 %later), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
    #dbg_label(!8, !7)
  %later = call noundef i32 @f(i32 noundef signext %a), !dbg !7
    #dbg_assign(i32 %later, !5, !DIExpression(), !9, ptr %x, !DIExpression(), !7)
    #dbg_value(!{}, !5, !DIExpression(), !7)
  %loaded = load i32, ptr %x, align 4, !dbg !7, !range !10, !noundef !11
  ret i32 %loaded, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a (1).c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, column: 7, scope: !3)
!8 = !DILabel(scope: !3, name: "again", file: !1, line: 3)
!9 = distinct !DIAssignID()
!10 = !{i32 0, i32 5}
!11 = !{}

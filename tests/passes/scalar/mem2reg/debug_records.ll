; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; A variable that loses its address is described by value, at each store and each phi.
; CHECK:      entry:
; CHECK-NEXT: %kept = alloca
; CHECK-NEXT: #dbg_declare(ptr %kept, !5,
; CHECK-NEXT: #dbg_value(i32 0, !4,
; CHECK-NEXT: br label %loop
; CHECK:      %i.0 = phi
; CHECK-NEXT: #dbg_value(i32 %i.0, !4,
; CHECK-NEXT: %next = add i32 %i.0, 1
; CHECK-NEXT: #dbg_value(i32 %next, !4,
; CHECK-NEXT: store volatile
define void @count() !dbg !3 {
entry:
  %i = alloca i32
  %kept = alloca i32
    #dbg_declare(ptr %i, !4, !DIExpression(), !7)
    #dbg_declare(ptr %kept, !5, !DIExpression(), !7)
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %next = add i32 %old, 1
  store i32 %next, ptr %i
  store volatile i32 %next, ptr %kept
  br label %loop
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "count", file: !1, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "i", scope: !3, file: !1, line: 2, type: !6)
!5 = !DILocalVariable(name: "kept", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DISubroutineType(types: !{null})

; RUN: looppm opt -passes=sroa %s | FileCheck %s
; Each field is described as a fragment. One that is the whole variable must not be.
; CHECK-NOT:  #dbg_declare
; CHECK:      #dbg_value(i32 %x, !4, !DIExpression(DW_OP_LLVM_fragment, 0, 32),
; CHECK-NEXT: #dbg_value(i32 %y, !4, !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK-NEXT: #dbg_value(i64 7, !5, !DIExpression(),
; CHECK-NEXT: ret void
target datalayout = "e-i64:64-n8:16:32:64"

define void @f(i32 %x, i32 %y) !dbg !3 {
  %point = alloca { i32, i32 }
  %box = alloca { i64 }
    #dbg_declare(ptr %point, !4, !DIExpression(), !7)
    #dbg_declare(ptr %box, !5, !DIExpression(), !7)
  store i32 %x, ptr %point
  %field = getelementptr i32, ptr %point, i64 1
  store i32 %y, ptr %field
  store i64 7, ptr %box
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "point.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "point", scope: !3, file: !1, line: 2, type: !9)
!5 = !DILocalVariable(name: "box", scope: !3, file: !1, line: 2, type: !6)
!6 = !DICompositeType(tag: DW_TAG_structure_type, size: 64, elements: !{})
!7 = !DILocation(line: 2, scope: !3)
!8 = !DISubroutineType(types: !{null})
!9 = !DIDerivedType(tag: DW_TAG_typedef, name: "Point", baseType: !6)

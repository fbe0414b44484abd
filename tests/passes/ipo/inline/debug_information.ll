; RUN: looppm opt -passes='cgscc(inline)' %s | FileCheck %s
; Instructions, records and loops all say through which calls they came, innermost first.
; CHECK-LABEL: define void @outer(
; CHECK:         #dbg_value(i1 %c, {{.*}}, [[LEAF:![0-9]+]])
; CHECK:         br i1 %c, {{.*}}, !dbg [[LEAF]], !llvm.loop [[LOOP:![0-9]+]]
; CHECK:       [[OUTER:![0-9]+]] = distinct !DILocation(line: 30, scope: !5){{$}}
; CHECK-NEXT:  [[MIDDLE:![0-9]+]] = distinct !DILocation(line: 20, scope: !4, inlinedAt: [[OUTER]])
; CHECK-NEXT:  [[LEAF]] = !DILocation(line: 10, scope: !3, inlinedAt: [[MIDDLE]])
; CHECK-NEXT:  [[LOOP]] = distinct !{[[LOOP]], [[LEAF]], !12}
define internal void @leaf(i1 %c) !dbg !3 {
  br label %loop
loop:
    #dbg_value(i1 %c, !6, !DIExpression(), !7)
  br i1 %c, label %loop, label %done, !dbg !7, !llvm.loop !11
done:
  ret void
}
define internal void @middle(i1 %c) !dbg !4 {
  call void @leaf(i1 %c), !dbg !8
  ret void
}
define void @outer(i1 %c) !dbg !5 {
  call void @middle(i1 %c), !dbg !9
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: ".")
!3 = distinct !DISubprogram(name: "leaf", unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "middle", unit: !1, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "outer", unit: !1, spFlags: DISPFlagDefinition)
!6 = !DILocalVariable(name: "c", arg: 1, scope: !3)
!7 = !DILocation(line: 10, scope: !3)
!8 = !DILocation(line: 20, scope: !4)
!9 = !DILocation(line: 30, scope: !5)
!11 = distinct !{!11, !7, !12}
!12 = !{!"llvm.loop.unroll.disable"}

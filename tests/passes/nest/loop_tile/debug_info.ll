; RUN: looppm opt -passes='loop(loop-tile),loop(loop-strip-mine<size=8>)' -verify-each -pass-remarks %s 2>&1 | FileCheck %s
; Each new loop has the line of the old one. After the nest, %j no longer holds its final 90.
; CHECK:     loop-tile in function f, line 2:
; CHECK-DAG: loop-strip-mine in function f, line 3: loop %rows.step
; CHECK-DAG: loop-strip-mine in function f, line 2: loop %columns.step
; CHECK:     {{^}}exit:
; CHECK-NEXT: #dbg_value(i64 poison,
define void @f(ptr %a) !dbg !3 {
entry:
  br label %columns
columns:
  %j = phi i64 [ 0, %entry ], [ %j.next, %columns.next ]
  %more.columns = icmp slt i64 %j, 90
  br i1 %more.columns, label %rows, label %exit, !dbg !5
rows:
  %i = phi i64 [ 0, %columns ], [ %i.next, %rows ]
  %cell = getelementptr inbounds [100 x i32], ptr %a, i64 %i, i64 %j
  store i32 0, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 64
  br i1 %more.rows, label %rows, label %columns.next, !dbg !6
columns.next:
  %j.next = add nsw i64 %j, 1
  br label %columns, !dbg !5
exit:
    #dbg_value(i64 %j, !4, !DIExpression(), !5)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "clear.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "j", scope: !3)
!5 = !DILocation(line: 2, scope: !3)
!6 = !DILocation(line: 3, scope: !3)

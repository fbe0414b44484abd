; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; The record that the sum is 0 must not come after the loop that computes it.
; CHECK:      fused with loop second
; CHECK:      {{^}}entry:
; CHECK-NEXT: #dbg_value(i32 0,
; CHECK:      {{^}}first:
; CHECK:      #dbg_value(i32 %t.next,
; CHECK-NOT:  #dbg_value
; CHECK:      ret i32
define i32 @f(ptr noalias %a, ptr noalias %b, i64 %n) !dbg !3 {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %first, label %between
between:
    #dbg_value(i32 0, !4, !DIExpression(), !5)
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %t = phi i32 [ 0, %between ], [ %t.next, %second ]
  %j.next = add nsw i64 %j, 1
  %a.j = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %a.j
  %t.next = add i32 %t, %x
    #dbg_value(i32 %t.next, !4, !DIExpression(), !5)
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %second, label %exit
exit:
  ret i32 %t.next
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sum.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "sum", scope: !3)
!5 = !DILocation(line: 2, scope: !3)

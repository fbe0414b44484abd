%node = type { i32, %node* }

@text = constant [3 x i8] c"%d\00"
@table = global i8* bitcast (i32 (%node*, void (i32)*)* @f to i8*)
@far = addrspace(1) global i32 0

define i32 @f(%node* %list, void (i32)* %visit) !dbg !3 {
entry:
  %x = alloca i32
  call void @llvm.dbg.declare(metadata i32* %x, metadata !5, metadata !DIExpression()), !dbg !7
  %bytes = bitcast i32* %x to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  %link = getelementptr %node, %node* %list, i64 0, i32 1
  %next = load %node*, %node** %link
  %value = load i32, i32 addrspace(1)* @far
  store i32 %value, i32* %x
  call void %visit(i32 %value)
  %0 = call i32 (i8*, ...) @printf(i8* getelementptr ([3 x i8], [3 x i8]* @text, i64 0, i64 0), i32 %value)
  %1 = call i32 bitcast (i32 (i8*, ...)* @printf to i32 ()*)()
  ret i32 %0
}

declare i32 @printf(i8*, ...)

declare void @llvm.dbg.declare(metadata, metadata, metadata)

declare void @llvm.lifetime.start.p0i8(i64, i8*)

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

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; A load folds if it reads one whole member of a table that nothing can change or replace.
; CHECK: call void @use(i32 40, i8 105, i16 0, i32 %straddling, i32 %past, i32 %weak, i32 %variable, i32 %volatile)
@table = constant [2 x { i8, i32 }] [{ i8, i32 } { i8 1, i32 20 }, { i8, i32 } { i8 3, i32 40 }]
@text = constant [3 x i8] c"hi\00"
@zeros = constant [4 x i32] zeroinitializer
@weak = weak constant i32 1
@variable = global i32 1
define void @tables() {
  %row = getelementptr inbounds [2 x { i8, i32 }], ptr @table, i64 0, i64 1
  %field = getelementptr inbounds { i8, i32 }, ptr %row, i64 0, i32 1
  %member = load i32, ptr %field
  %letter = load i8, ptr getelementptr (i8, ptr @text, i64 1)
  %zero = load i16, ptr getelementptr (i8, ptr @zeros, i64 6)
  %straddling = load i32, ptr getelementptr (i8, ptr @table, i64 6)
  %past = load i32, ptr getelementptr (i8, ptr @zeros, i64 14)
  %weak = load i32, ptr @weak
  %variable = load i32, ptr @variable
  %volatile = load volatile i32, ptr @zeros
  call void @use(i32 %member, i8 %letter, i16 %zero, i32 %straddling, i32 %past, i32 %weak, i32 %variable, i32 %volatile)
  ret void
}
declare void @use(...)

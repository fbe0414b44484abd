; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; An extract sees through inserts, unless one of them overwrote a part of what it wants.
; CHECK: call void @use(i32 %a, i32 7, { i32, i32 } %mixed, %nest %whole)
%nest = type { i32, { i32, i32 } }
define void @aggregates(i32 %a, i32 %b, %nest %whole) {
  %seven = insertvalue %nest zeroinitializer, i32 7, 1, 1
  %first = insertvalue %nest %seven, i32 %a, 0
  %second = insertvalue %nest %first, i32 %b, 1, 0
  %inserted = extractvalue %nest %second, 0
  %original = extractvalue %nest %second, 1, 1
  %mixed = extractvalue %nest %second, 1
  %part = extractvalue %nest %whole, 0
  %restored = insertvalue %nest %whole, i32 %part, 0
  call void @use(i32 %inserted, i32 %original, { i32, i32 } %mixed, %nest %restored)
  ret void
}
declare void @use(...)

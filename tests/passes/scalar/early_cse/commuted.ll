; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; RUN: looppm opt -S -passes='early-cse<memssa>' %s | FileCheck %s
; Operands may change places where that keeps the meaning.
; CHECK: call void @use(i32 %sum, i32 %sum, i1 %less, i1 %less, i1 %reversed, i32 %gap, i32 %other_gap)
define void @commuted(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %again = add i32 %b, %a
  %less = icmp slt i32 %a, %b
  %greater = icmp sgt i32 %b, %a
  %reversed = icmp slt i32 %b, %a
  %gap = sub i32 %a, %b
  %other_gap = sub i32 %b, %a
  call void @use(i32 %sum, i32 %again, i1 %less, i1 %greater, i1 %reversed, i32 %gap, i32 %other_gap)
  ret void
}
declare void @use(...)

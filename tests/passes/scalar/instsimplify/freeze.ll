; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; A freeze goes only if its operand is neither poison nor undef in any lane.
; CHECK: call void @use(i32 %defined, i32 %unknown, <2 x i8> <i8 1, i8 2>, <2 x i8> %partial)
define void @freezes(i32 noundef %defined, i32 %x) {
  %needless = freeze i32 %defined
  %unknown = freeze i32 %x
  %whole = freeze <2 x i8> <i8 1, i8 2>
  %partial = freeze <2 x i8> <i8 1, i8 poison>
  call void @use(i32 %needless, i32 %unknown, <2 x i8> %whole, <2 x i8> %partial)
  ret void
}
declare void @use(...)

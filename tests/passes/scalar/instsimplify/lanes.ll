; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; Vectors fold lane by lane, and an identity needs every lane to qualify.
; CHECK: call void @use(<2 x i8> <i8 2, i8 poison>, <2 x i8> %v, <2 x i8> %scaled, <2 x i8> <i8 1, i8 4>)
define void @lanes(<2 x i8> %v) {
  %shifted = shl <2 x i8> <i8 1, i8 1>, <i8 1, i8 8>
  %same = mul <2 x i8> %v, <i8 1, i8 1>
  %scaled = mul <2 x i8> %v, <i8 1, i8 2>
  %picked = select <2 x i1> <i1 true, i1 false>, <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>
  call void @use(<2 x i8> %shifted, <2 x i8> %same, <2 x i8> %scaled, <2 x i8> %picked)
  ret void
}
declare void @use(...)

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; A lane is followed through shuffles and inserts, but not past an insert at an unknown index.
; CHECK: call void @use(i8 %x, i8 poison, i8 %hidden, <2 x i8> %v, <2 x i8> <i8 6, i8 poison>)
define void @shuffles(<2 x i8> %v, i8 %x, i32 %i) {
  %with_x = insertelement <2 x i8> %v, i8 %x, i32 1
  %crossed = shufflevector <2 x i8> %v, <2 x i8> %with_x, <2 x i32> <i32 3, i32 0>
  %found = extractelement <2 x i8> %crossed, i32 0
  %outside = extractelement <2 x i8> %crossed, i32 2
  %somewhere = insertelement <2 x i8> %with_x, i8 0, i32 %i
  %hidden = extractelement <2 x i8> %somewhere, i32 1
  %in_place = shufflevector <2 x i8> %with_x, <2 x i8> %v, <2 x i32> <i32 2, i32 3>
  %constant = shufflevector <2 x i8> %v, <2 x i8> <i8 5, i8 6>, <2 x i32> <i32 3, i32 poison>
  call void @use(i8 %found, i8 %outside, i8 %hidden, <2 x i8> %in_place, <2 x i8> %constant)
  ret void
}
declare void @use(...)

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; A round trip folds only if it ends in the type it started from, and loses nothing on the way.
; CHECK: call void @use(i32 %x, <2 x i16> %other, i32 %lossy)
define void @casts(i32 %x) {
  %real = bitcast i32 %x to float
  %back = bitcast float %real to i32
  %other = bitcast float %real to <2 x i16>
  %narrow = trunc i32 %x to i8
  %lossy = zext i8 %narrow to i32
  call void @use(i32 %back, <2 x i16> %other, i32 %lossy)
  ret void
}
declare void @use(...)

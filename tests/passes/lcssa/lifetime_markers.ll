; RUN: looppm opt -passes=lcssa %s | FileCheck %s
; A lifetime marker cannot take a phi, so an allocation that leaves its loop loses its markers.
; CHECK:     define void @marked
; CHECK-NOT: call void @llvm.lifetime
; CHECK-NOT: phi
define void @marked(i1 %again) {
entry:
  br label %loop
loop:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  br i1 %again, label %loop, label %exit
exit:
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}

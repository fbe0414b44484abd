; RUN: looppm opt -passes=always-inline %s | FileCheck %s
; An inalloca slot is used up by its call, so it stays in the loop. A swifterror slot takes no marker.
; CHECK-LABEL: define void @caller(
; CHECK:       {{^}}loop:
; CHECK-NEXT:    @llvm.stacksave
; CHECK-NEXT:    alloca inalloca
; CHECK-NEXT:    alloca swifterror
; CHECK-NOT:     lifetime
declare void @use(ptr swifterror, ptr inalloca(i32))
define internal void @callee() alwaysinline {
  %arguments = alloca inalloca i32
  %error = alloca swifterror ptr
  call void @use(ptr swifterror %error, ptr inalloca(i32) %arguments)
  ret void
}
define void @caller() {
entry:
  br label %loop
loop:
  call void @callee()
  br label %loop
}

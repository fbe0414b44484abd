; RUN: looppm opt -passes=always-inline %s | FileCheck %s
; A call in a loop must not grow the stack, a byval argument is a copy, and `tail` would now claim
; that @use leaves the caller's slot alone.
; CHECK-LABEL: define void @caller(
; CHECK-NEXT:  entry:
; CHECK-NEXT:    %fixed.i = alloca i32
; CHECK-NEXT:    %byval = alloca [4 x i32], align 16
; CHECK:       {{^}}loop:
; CHECK-NEXT:    @llvm.memcpy.p0.p0.i64(ptr %byval, ptr %p, i64 16,
; CHECK-NEXT:    %savedstack = call ptr @llvm.stacksave.p0()
; CHECK-NEXT:    @llvm.lifetime.start.p0(ptr %fixed.i)
; CHECK-NEXT:    %sized.i = alloca i8, i32 %n
; CHECK-NEXT:    call void @fill(ptr %fixed.i, ptr %sized.i, ptr %byval)
; CHECK-NEXT:  {{^}}  call void @use(ptr %own)
; CHECK-NEXT:    @llvm.lifetime.end.p0(ptr %fixed.i)
; CHECK-NEXT:    @llvm.stackrestore.p0(ptr %savedstack)
declare void @fill(ptr, ptr, ptr)
declare void @use(ptr)
define internal void @callee(ptr byval([4 x i32]) align 16 %copy, ptr %q, i32 %n) alwaysinline {
  %fixed = alloca i32
  %sized = alloca i8, i32 %n
  call void @fill(ptr %fixed, ptr %sized, ptr %copy)
  tail call void @use(ptr %q)
  ret void
}
define void @caller(ptr %p, i32 %n) {
entry:
  %own = alloca i32
  br label %loop
loop:
  call void @callee(ptr byval([4 x i32]) align 16 %p, ptr %own, i32 %n)
  br label %loop
}

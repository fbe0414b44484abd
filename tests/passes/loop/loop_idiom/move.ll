; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; Reading ahead of the store sees only old contents, as memmove does.
; CHECK:       [[FROM:%[0-9]+]] = getelementptr i8, ptr %a, i64 4
; CHECK:       @llvm.memmove.p0.p0.i64(ptr align 4 %a, ptr align 2 [[FROM]], i64 400, i1 false)
; CHECK-NOT:   store
define void @f(ptr %a) {
entry:
  %b = getelementptr inbounds i32, ptr %a, i64 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %q, align 2
  store i32 %v, ptr %p, align 4
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

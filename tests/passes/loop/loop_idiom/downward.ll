; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; A sweep that goes down starts the memset at the address that it would reach last.
; CHECK:       [[LOW:%.+]] = getelementptr i8, ptr %a, i64 12
; CHECK:       @llvm.memset.p0.i64(ptr align 4 [[LOW]], i8 0, i64 28, i1 false)
; CHECK-NOT:   store
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 9, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, align 4
  %next = add nsw i64 %i, -1
  %more = icmp sgt i64 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; A load from just past the range cannot tell when the range was filled.
; CHECK:       @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 400,
; CHECK-NOT:   store
define void @f(ptr %a) {
entry:
  %end = getelementptr inbounds i32, ptr %a, i64 100
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, align 4
  %v = load i32, ptr %end
  call void @use(i32 %v)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i32) memory(inaccessiblemem: write) nosync nounwind willreturn

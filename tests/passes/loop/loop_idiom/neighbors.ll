; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; Two stores that together leave no gap become one memset.
; CHECK:       @llvm.memset.p0.i64({{.*}}%a, i8 0, i64 800,
; CHECK-NOT:   store
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds [2 x i32], ptr %a, i64 %i
  %q = getelementptr inbounds i8, ptr %p, i64 4
  store i32 0, ptr %q
  store i32 0, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

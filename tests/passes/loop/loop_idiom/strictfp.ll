; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; Every call in a strictfp function must say so.
; CHECK: call void @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 400, i1 false) strictfp
define void @f(ptr %a) strictfp {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, align 4
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

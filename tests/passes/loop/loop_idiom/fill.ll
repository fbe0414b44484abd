; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; A loop that is entered runs at least once, so it fills max(n, 1) elements.
; CHECK:       [[TRIPS:%.+]] = call i64 @llvm.smax.i64(i64 %n, i64 1)
; CHECK:       [[BACKEDGES:%.+]] = sub i64 [[TRIPS]], 1
; CHECK:       [[LAST:%.+]] = mul i64 [[BACKEDGES]], 4
; CHECK:       [[SIZE:%.+]] = add i64 [[LAST]], 4
; CHECK:       call void @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 [[SIZE]], i1 false)
; CHECK-NOT:   store
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, align 4
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

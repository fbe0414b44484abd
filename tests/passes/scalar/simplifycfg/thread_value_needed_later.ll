; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The path around the join computes its own copy of the value that the exit reads.
; CHECK:      join.thread:
; CHECK-NEXT: [[COPY:%.*]] = load i32
; CHECK-NEXT: br label %exit
; CHECK:      exit:
; CHECK-NEXT: [[V:%.*]] = phi i32 {{.*}}[ [[COPY]], %join.thread ]
; CHECK-NEXT: call void @work(i32 [[V]])
define void @f(i1 %a, ptr %p) {
entry:
  br i1 %a, label %right, label %join
right:
  %b = load i1, ptr %p
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %b, %right ]
  %v = load i32, ptr %p
  br i1 %both, label %then, label %exit
then:
  call void @work(i32 1)
  br label %exit
exit:
  call void @work(i32 %v)
  ret void
}

declare void @work(i32)

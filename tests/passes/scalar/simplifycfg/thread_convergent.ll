; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; Threads that meet at the barrier must not be sent to two copies of it.
; CHECK:      call void @barrier()
; CHECK-NEXT: br i1 %both
; CHECK-NOT:  call void @barrier
define void @f(i1 %a, ptr %p) {
entry:
  br i1 %a, label %right, label %join
right:
  %b = load i1, ptr %p
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %b, %right ]
  call void @barrier()
  br i1 %both, label %then, label %exit
then:
  call void @work(i32 1)
  br label %exit
exit:
  call void @work(i32 0)
  ret void
}

declare void @work(i32)
declare void @barrier() convergent

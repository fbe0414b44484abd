; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; The memset of each row sweeps in turn, so the whole nest becomes one call.
; CHECK:       @llvm.memset.p0.i64({{.*}}%a, i8 0, i64 800,
; CHECK:       {{^}}outer:
; CHECK-NOT:   call
; CHECK-NOT:   store
; CHECK:       ret void
define void @f(ptr %a) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %row.next, %latch ]
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  %p = getelementptr inbounds [20 x i32], ptr %a, i64 %row, i64 %i
  store i32 0, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 20
  br i1 %more, label %loop, label %latch
latch:
  %row.next = add nsw i64 %row, 1
  %again = icmp slt i64 %row.next, 10
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

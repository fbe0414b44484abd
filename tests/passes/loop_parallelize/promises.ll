; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -S %s | FileCheck %s
; Whatever now reaches the runtime no longer promises to leave other memory and threads alone.
; CHECK:      @fill(ptr noalias %a, i64 noundef %n) nounwind {
; CHECK:      @caller(ptr %a) nounwind {
; CHECK-NEXT: call void @fill(ptr %a, i64 9){{$}}
define void @fill(ptr noalias %a, i64 noundef %n) nosync nounwind memory(argmem: write) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @caller(ptr %a) nounwind memory(argmem: write) {
  call void @fill(ptr %a, i64 9) nosync
  ret void
}

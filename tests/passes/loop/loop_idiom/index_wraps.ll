; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; The index wraps at 256, so the address goes back to the start.
; CHECK:       its address does not move by a fixed step
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^}}loop:
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^  store}}
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %low = and i64 %i, 255
  %p = getelementptr inbounds i32, ptr %a, i64 %low
  store i32 0, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

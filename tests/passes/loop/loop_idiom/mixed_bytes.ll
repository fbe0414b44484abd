; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; The bytes of 1 differ, and so do those of -0.0.
; CHECK:       its value is not one byte repeated
; CHECK:       its value is not one byte repeated
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^}}loop:
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^  store}}
define void @f(ptr noalias %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %p
  %q = getelementptr inbounds double, ptr %b, i64 %i
  store double -0.0, ptr %q
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

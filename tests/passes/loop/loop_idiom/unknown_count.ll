; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; The loop ends on what it reads, so the length is unknown.
; CHECK:       its trip count is unknown
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^}}loop:
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^  store}}
define void @f(ptr noalias %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, align 4
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  %v = load i8, ptr %q
  %next = add nsw i64 %i, 1
  %more = icmp ne i8 %v, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

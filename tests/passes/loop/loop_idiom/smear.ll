; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; Reading behind the store spreads the first element, which memmove would not.
; CHECK:       it may read what an earlier iteration wrote
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^}}loop:
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^  store}}
define void @f(ptr %a) {
entry:
  %b = getelementptr inbounds i32, ptr %a, i64 -1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %q, align 2
  store i32 %v, ptr %p, align 4
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

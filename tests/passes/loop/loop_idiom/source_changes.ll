; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; The other store may change elements that are yet to be copied.
; CHECK:       a store in the loop may change what it copies
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^}}loop:
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^  store}}
define void @f(ptr noalias %a, ptr %b, ptr %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %q, align 2
  store i32 %v, ptr %p, align 4
  store i32 7, ptr %c
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

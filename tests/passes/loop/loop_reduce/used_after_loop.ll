; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; The induction variable is read after the loop, so it keeps its last value.
; CHECK:       %reduced = phi ptr
; CHECK:       %next = add nsw i64 %i, 1
; CHECK:       {{^}}exit:
; CHECK-NEXT:  phi i64 [ %next, %loop ]
define i64 @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %next
}

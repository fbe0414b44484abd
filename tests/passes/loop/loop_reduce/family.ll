; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; Addresses a constant apart share one induction variable.
; CHECK:       {{^}}loop:
; CHECK-NEXT:  %reduced = phi ptr
; CHECK-NOT:   phi
; CHECK:       store i32 1, ptr %reduced
; CHECK-NEXT:  [[SECOND:%.+]] = getelementptr i8, ptr %reduced, i64 4
; CHECK-NEXT:  store i32 2, ptr [[SECOND]]
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p
  %k = add nsw i64 %j, 1
  %q = getelementptr inbounds i32, ptr %a, i64 %k
  store i32 2, ptr %q
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-reduce,loop-reduce)' -pass-remarks %s 2>&1 | FileCheck %s
; A second run finds nothing more to do.
; CHECK:       became a basic induction variable
; CHECK-NOT:   became a basic
; CHECK:       define
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

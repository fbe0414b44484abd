; RUN: looppm opt -passes='loop(loop-reduce)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; An induction variable would be stepped in every iteration, for a product that few may need.
; CHECK:       nothing that each iteration uses grows by a fixed step
; CHECK-NOT:   %reduced
; CHECK:       ret void
define void @f(ptr %a, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %j = mul nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

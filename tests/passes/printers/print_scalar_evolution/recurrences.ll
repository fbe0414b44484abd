; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; An induction variable, an address and a square, each with its range and its last value.
; CHECK:       Classifying expressions for: @f
; CHECK-NEXT:  %i = phi
; CHECK-NEXT:  --> {0,+,1}<%loop> S: [0,100) Exits: 99
; CHECK-NEXT:  %p = getelementptr
; CHECK-NEXT:  --> {%a,+,4}<%loop> S: {{.*}} Exits: (396 + %a)
; CHECK-NEXT:  %square = mul
; CHECK-NEXT:  --> {0,+,1,+,2}<%loop> S: [0,9802) Exits: 9801
; CHECK:       Determining loop execution counts for: @f
; CHECK-NEXT:  Loop %loop: backedge-taken count is 99
; CHECK-NEXT:  Loop %loop: constant max backedge-taken count is 99
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %square = mul i64 %i, %i
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

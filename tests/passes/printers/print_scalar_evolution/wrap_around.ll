; RUN: looppm opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; Steps of 3 jump over 1 and reach it on the third lap: 3 * 171 = 2 * 256 + 1. Steps of 2 never do.
; CHECK-LABEL: counts for: @f
; CHECK-NEXT:  backedge-taken count is 170
; CHECK-LABEL: counts for: @never
; CHECK-NEXT:  Unpredictable backedge-taken count.
; CHECK-NEXT:  Unpredictable constant max backedge-taken count.
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 3
  %more = icmp ne i8 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @never() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %more = icmp ne i8 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

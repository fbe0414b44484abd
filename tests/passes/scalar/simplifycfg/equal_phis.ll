; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; Phis that make the same choices are one, whatever the order of their entries.
; CHECK:      %a = phi
; CHECK-NEXT: %sum = add i32 %a, %a
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @work(i32 1)
  br label %join
join:
  %a = phi i32 [ 1, %then ], [ 2, %entry ]
  %b = phi i32 [ 2, %entry ], [ 1, %then ]
  %sum = add i32 %a, %b
  ret i32 %sum
}

declare void @work(i32)

; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; Five instructions cost more than the branch that can skip them.
; CHECK:      br i1 %c
; CHECK-NOT:  select
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = mul i32 %x, %x
  %b = mul i32 %a, %x
  %d = mul i32 %b, %x
  %e = mul i32 %d, %x
  %y = mul i32 %e, %x
  br label %join
join:
  %result = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %result
}

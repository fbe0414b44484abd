; RUN: looppm opt -passes='simplifycfg<no-speculate-blocks>' -S %s | FileCheck %s
; no-speculate-blocks keeps even a cheap arm behind its branch.
; CHECK:      br i1 %c
; CHECK-NOT:  select
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = add i32 %x, 1
  br label %join
join:
  %result = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %result
}

; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The branch may be all that keeps the divisor from being zero.
; CHECK:      br i1 %c
; CHECK:      udiv
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = udiv i32 100, %x
  br label %join
join:
  %result = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %result
}

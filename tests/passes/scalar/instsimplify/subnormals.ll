; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; A machine that takes subnormal numbers for zero may answer otherwise than IEEE 754.
; CHECK: ret i1 true
; CHECK: ret i1 %flushed
define i1 @exact() {
  %positive = fcmp ogt double 0x0000000000000001, 0.0
  ret i1 %positive
}
define i1 @flushing() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %flushed = fcmp ogt double 0x0000000000000001, 0.0
  ret i1 %flushed
}

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; %finite is poison if %x is NaN, so the comparison that sinks needs a phi of its own.
; CHECK: %is.nan.le = fcmp uno float %x.lcssa, %x.lcssa
define i1 @f(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %x = load volatile float, ptr %p
  %is.nan = fcmp uno float %x, %x
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  %finite = phi nnan float [ %x, %loop ]
  %result = phi i1 [ %is.nan, %loop ]
  store float %finite, ptr %q
  ret i1 %result
}

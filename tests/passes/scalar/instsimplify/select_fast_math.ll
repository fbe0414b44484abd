; RUN: looppm opt -passes='instsimplify' -S %s | FileCheck %s
; With %p false and %y NaN, %b is NaN but %a is poison; nsz also frees the sign of a zero %y.
; CHECK-LABEL: define float @f
; CHECK: select i1 %p
define float @f(i1 %p, float %x, float %y) {
  %a = select nnan nsz i1 %p, float %x, float %y
  %b = select i1 %p, float %a, float %y
  ret float %b
}

; CHECK-LABEL: define float @other_arm
; CHECK: ret float %b
define float @other_arm(i1 %p, float %x, float %y) {
  %a = select nsz i1 %p, float %x, float %y
  %b = select i1 %p, float %x, float %a
  ret float %b
}

; CHECK-LABEL: define float @same_flags
; CHECK: ret float %a
define float @same_flags(i1 %p, float %x, float %y) {
  %a = select nnan i1 %p, float %x, float %y
  %b = select nnan i1 %p, float %a, float %y
  ret float %b
}

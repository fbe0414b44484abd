; RUN: looppm opt -passes='lcssa,verify<lcssa>' %s | FileCheck %s
; Unlike that of an invoke, the result of a callbr exists along all its edges.
; CHECK:      {{^}}exit:
; CHECK-NEXT: %result.lcssa = phi i32 [ %result, %loop ]
; CHECK-NEXT: ret i32 %result.lcssa
define i32 @asm_goto() {
entry:
  br label %loop
loop:
  %result = callbr i32 asm "", "=r,!i"() to label %latch [label %exit]
latch:
  br label %loop
exit:
  ret i32 %result
}

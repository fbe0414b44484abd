; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; A guaranteed tail call keeps its own return.
; CHECK:      musttail call
; CHECK-NEXT: ret i32 %x
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %call, label %zero
call:
  %x = musttail call i32 @f(i1 false)
  ret i32 %x
zero:
  ret i32 0
}

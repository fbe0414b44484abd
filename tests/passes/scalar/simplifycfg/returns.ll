; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; Two returns become one.
; CHECK-NOT:  ret i32
; CHECK:      %common.ret.op = phi i32
; CHECK-NEXT: ret i32 %common.ret.op
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %call, label %zero
call:
  %x = call i32 @f(i1 false)
  ret i32 %x
zero:
  ret i32 0
}

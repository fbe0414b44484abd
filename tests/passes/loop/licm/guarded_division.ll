; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; All are invariant, but only a division that cannot trap may be carried past the guard.
; CHECK:      %third = sdiv i32 %a, 3
; CHECK:      {{^}}loop:
; CHECK:      {{^}}divide:
; CHECK-NEXT: %quotient = udiv
; CHECK-NEXT: %negated = sdiv
define void @guarded_division(i32 %a, i32 %d, ptr %flag) {
entry:
  br label %loop
loop:
  %stop = load volatile i1, ptr %flag
  br i1 %stop, label %exit, label %divide
divide:
  %quotient = udiv i32 %a, %d
  %third = sdiv i32 %a, 3
  %negated = sdiv i32 %a, -1
  call void @use(i32 %quotient, i32 %third, i32 %negated)
  br label %loop
exit:
  ret void
}

declare void @use(i32, i32, i32)

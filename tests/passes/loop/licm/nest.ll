; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Inner loops come first, so each instruction climbs as far out as its operands allow.
; CHECK:      entry:
; CHECK-NEXT: %square = mul
; CHECK-NEXT: %cube = mul
; CHECK:      outer:
; CHECK:      %row = add
; CHECK:      inner:
; CHECK:      %cell = add
define void @nest(i32 %a) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %cell, %inner ]
  %square = mul i32 %a, %a
  %cube = mul i32 %square, %a
  %row = add i32 %cube, %i
  %cell = add i32 %row, %j
  %again = call i1 @use(i32 %cell)
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  br label %outer
}

declare i1 @use(i32)

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The sum lives in a register, and is stored once.
; CHECK:      {{^}}entry:
; CHECK-NEXT: load i32, ptr %p
; CHECK:      {{^}}loop:
; CHECK-NOT:  load
; CHECK-NOT:  store
; CHECK:      {{^}}exit:
; CHECK-NEXT: %new.lcssa = phi
; CHECK-NEXT: store i32 %new.lcssa, ptr %p
define void @promote(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %p
  %new = add i32 %old, %i
  store i32 %new, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

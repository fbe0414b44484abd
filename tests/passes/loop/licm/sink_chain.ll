; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Only the last iteration's values are used, so the whole chain runs once, after the loop.
; CHECK:      {{^}}loop:
; CHECK-NOT:  mul
; CHECK:      {{^}}exit:
; CHECK-NEXT: %i.lcssa = phi
; CHECK-NEXT: %square.le = mul i32 %i.lcssa, %i.lcssa
; CHECK-NEXT: %last.le = udiv i32 %square.le, %n
; CHECK-NEXT: ret i32 %last.le
define i32 @sink_chain(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %last = udiv i32 %square, %n
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %last
}

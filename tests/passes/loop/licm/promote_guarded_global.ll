; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; A store at the exit could race with another thread, so only the load is promoted.
; CHECK:      {{^}}entry:
; CHECK-NEXT: load i32, ptr @g
; CHECK:      {{^}}then:
; CHECK-NEXT: %new = add
; CHECK-NEXT: store i32 %new
; CHECK:      {{^}}exit:
; CHECK-NEXT: ret
define void @promote_guarded_global(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %old = load i32, ptr @g
  %new = add i32 %old, %i
  store i32 %new, ptr @g
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@g = global i32 0

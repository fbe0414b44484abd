; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Two ways to compute one address name one variable.
; CHECK:      {{^}}loop:
; CHECK-NOT:  load
; CHECK-NOT:  store
; CHECK:      {{^}}exit:
; CHECK:      store
define void @promote_equal_addresses(ptr %p, i32 %n) {
entry:
  %a = getelementptr i32, ptr %p, i64 1
  %b = getelementptr i8, ptr %p, i64 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %a
  %new = add i32 %old, %i
  store i32 %new, ptr %b
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

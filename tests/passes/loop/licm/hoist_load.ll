; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The store goes to another object, so the load yields the same each time.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %x = load
; CHECK:      {{^}}loop:
; CHECK:      store
define void @hoist_load(ptr %p, ptr noalias %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %slot = getelementptr i32, ptr %q, i32 %i
  store i32 %x, ptr %slot
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

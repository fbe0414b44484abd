; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The new accesses claim only the alignment of one that was certain to run.
; CHECK:      {{^}}entry:
; CHECK-NEXT: load i32, ptr %p, align 1
; CHECK:      {{^}}exit:
; CHECK:      store i32 {{.*}}, ptr %p, align 1
define void @promote_alignment(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = load i32, ptr %p, align 1
  store i32 %i, ptr %p, align 1
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  store i32 %old, ptr %p, align 16
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; A load keeps its promises only if it was certain to run.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %certain = load i32, ptr %p{{.*}}!noundef
; CHECK-NEXT: %guessed = load i32, ptr @g{{(, align 4)?$}}
define void @speculated_promises(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %certain = load i32, ptr %p, !noundef !0
  call void @use(i32 %certain)
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %guessed = load i32, ptr @g, !noundef !0
  call void @use(i32 %guessed)
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@g = global i32 0
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
!0 = !{}

; RUN: looppm opt -passes='loop(licm<no-allowspeculation>)' %s | FileCheck %s
; Without speculation even harmless arithmetic stays under its guard.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %always = mul
; CHECK:      {{^}}then:
; CHECK-NEXT: %sometimes = mul
define void @no_speculation(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %always = mul i32 %n, 3
  call void @use(i32 %always)
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %sometimes = mul i32 %n, 5
  call void @use(i32 %sometimes)
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

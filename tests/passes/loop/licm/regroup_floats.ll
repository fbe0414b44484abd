; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Regrouping would round differently.
; CHECK:      {{^}}loop:
; CHECK:      %part = fadd float %x, %a
; CHECK-NEXT: %sum = fadd float %part, %b
define void @regroup_floats(float %a, float %b, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sitofp i32 %i to float
  %part = fadd float %x, %a
  %sum = fadd float %part, %b
  call void @use(float %sum)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(float)

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; A value fills in for undef or poison only if it dominates the phi, and for undef only if it
; cannot be poison itself.
; CHECK:      %from_arm = phi
; CHECK-NEXT: %may_be_poison = phi
; CHECK-NEXT: call void @use(i32 %early, i32 %from_arm, i32 %defined, i32 %may_be_poison)
define void @gaps(i1 %c, i32 %x, i32 noundef %defined) {
entry:
  br label %fork
fork:
  %early = add i32 %x, 1
  br i1 %c, label %arm, label %join
arm:
  %late = add i32 %x, 2
  br label %join
join:
  %dominating = phi i32 [ %early, %arm ], [ poison, %fork ]
  %from_arm = phi i32 [ %late, %arm ], [ poison, %fork ]
  %safe = phi i32 [ %defined, %arm ], [ undef, %fork ]
  %may_be_poison = phi i32 [ %x, %arm ], [ undef, %fork ]
  call void @use(i32 %dominating, i32 %from_arm, i32 %safe, i32 %may_be_poison)
  ret void
}
declare void @use(...)

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Volatile accesses run in every iteration.
; CHECK:      {{^}}loop:
; CHECK:      load volatile
; CHECK-NEXT: store volatile
define void @volatile_accesses(ptr noalias %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load volatile i32, ptr %p
  store volatile i32 1, ptr @g
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@g = global i32 0

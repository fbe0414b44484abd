; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; The induction variable runs from 0 to 99, which settles all but the last comparison.
; CHECK:      %quarter = udiv i32 %i, 4
; CHECK-NEXT: %early = icmp slt i32 %i, 99
; CHECK-NEXT: @use(i1 true, i32 %i, i32 %quarter, i1 %early)
define void @ranges() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = icmp slt i32 %i, 100
  %rest = srem i32 %i, 100
  %quarter = sdiv i32 %i, 4
  %early = icmp slt i32 %i, 99
  call void (...) @use(i1 %inside, i32 %rest, i32 %quarter, i1 %early)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

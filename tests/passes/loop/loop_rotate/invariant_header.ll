; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; The division moves in front of the guard, where it first ran anyway. The load is copied.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %share = sdiv i32 100, %n
; CHECK-NEXT: %seen.first = load i32, ptr %p
; CHECK-NOT:  sdiv
; CHECK:      %seen = load i32, ptr %p
; CHECK-NOT:  sdiv
define void @count(i32 %n, ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %share = sdiv i32 100, %n
  %seen = load i32, ptr %p
  %bound = add i32 %share, %seen
  %more = icmp slt i32 %i, %bound
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  call void @use(i32 %i)
  br label %test
exit:
  ret void
}

declare void @use(i32)

; RUN: looppm opt -passes='loop(licm),verify' %s | FileCheck %s
; The exit leaves both loops, so the address from the outer one reaches its store through a phi.
; CHECK:      {{^}}inner:
; CHECK-NOT:  store
; CHECK:      {{^}}latch:
; CHECK:      {{^}}found:
; CHECK:      %cell.lcssa = phi
; CHECK:      store i32 {{.*}}, ptr %cell.lcssa
define void @leaving_two_loops(ptr %p, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr i32, ptr %p, i32 %i
  br label %inner
inner:
  %old = load i32, ptr %cell
  %new = add i32 %old, 1
  store i32 %new, ptr %cell
  switch i32 %new, label %inner [ i32 7, label %found
                                  i32 9, label %latch ]
latch:
  %i.next = add i32 %i, 1
  br label %outer
found:
  ret void
}

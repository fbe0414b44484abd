; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The store writes the same each time, and nothing reads the value before it.
; CHECK:      {{^}}entry:
; CHECK-NEXT: store i32 %n
; CHECK:      {{^}}loop:
; CHECK-NOT:  store
; CHECK:      ret
define void @hoist_store(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %n, ptr %p
  call void @peek()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @peek() memory(read)

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The first call must see the old value, so the store stays.
; CHECK:      {{^}}loop:
; CHECK:      call
; CHECK-NEXT: store i32 %n
define void @store_after_reader(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @peek()
  store i32 %n, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @peek() memory(read)

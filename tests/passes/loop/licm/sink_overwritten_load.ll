; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; After the loop the load would see what the store wrote.
; CHECK:      {{^}}loop:
; CHECK:      %x = load
; CHECK-NEXT: store
define i32 @sink_overwritten_load(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %slot
  store i32 0, ptr %slot
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x
}

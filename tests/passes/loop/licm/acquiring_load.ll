; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; After an acquiring load, another thread may have changed the global.
; CHECK:      {{^}}loop:
; CHECK:      load atomic
; CHECK-NEXT: %x = load
define void @acquiring_load(ptr noalias %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %flag = load atomic i32, ptr %p acquire, align 4
  %x = load i32, ptr @g
  call void @use(i32 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@g = global i32 0
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

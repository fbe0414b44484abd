; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; A convergent call stays, although it touches no memory.
; CHECK:      {{^}}loop:
; CHECK:      %x = call
define void @convergent_call(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @ballot(i32 %n)
  call void @use(i32 %x)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i32 @ballot(i32) convergent nounwind willreturn memory(none)

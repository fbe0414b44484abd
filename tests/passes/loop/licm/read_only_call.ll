; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; A call that reads only its argument can leave; one that may read anything cannot.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %narrow = call
; CHECK:      {{^}}loop:
; CHECK:      %wide = call
define void @read_only_call(ptr noalias %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %narrow = call i32 @peek(ptr %p) memory(argmem: read)
  %wide = call i32 @peek(ptr %p)
  %sum = add i32 %narrow, %wide
  store i32 %sum, ptr @g
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@g = global i32 0
declare i32 @peek(ptr) nounwind willreturn memory(read)

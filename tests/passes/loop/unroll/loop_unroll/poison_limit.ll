; RUN: looppm opt -passes='loop-unroll<count=2>' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The call may never return, and then the loop would not have branched on a poison limit.
; CHECK:       freeze i32 %n
; CHECK:       {{^}}loop:
declare void @use(i32)
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

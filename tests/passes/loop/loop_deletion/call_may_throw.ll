; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The call touches no memory, but it may throw.
; CHECK:      br i1 %more, label %loop
define void @call_may_throw(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @check()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @check() willreturn memory(none)

; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; The call touches no memory, but it may never return.
; CHECK:      br i1 %more, label %loop
define void @call_may_not_return(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @spin()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @spin() nounwind memory(none)

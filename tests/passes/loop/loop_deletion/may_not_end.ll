; RUN: looppm opt -passes='loop(loop-deletion)' %s | FileCheck %s
; With an odd limit the loop runs forever.
; CHECK:      br i1 %more, label %loop
define void @may_not_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; If the call never returned, too many elements of %a would have been written.
; CHECK:      a call that may not return
; CHECK-NOT:  .part1
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %b.i = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 2, ptr %b.i
  call void @g()
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  ret void
}
declare void @g() memory(none)

; RUN: looppm opt -passes='loop-distribute,loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; Two stores get a loop each, and the loops are marked, so a second run does nothing.
; CHECK:      distributed into 2 loops
; CHECK-NOT:  distributed into
; CHECK:      {{^}}loop.part1:
; CHECK:      store i32 1
; CHECK-NOT:  store
; CHECK:      {{^}}loop:
; CHECK-NOT:  store i32 1
; CHECK:      store i32 2
; CHECK:      llvm.loop.isdistributed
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
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  ret void
}

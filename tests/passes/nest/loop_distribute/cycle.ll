; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; Each statement feeds the other, and the remark names the dependence that leads back.
; CHECK:      form a cycle: the flow dependence [1] from the store to %a in %loop to the load of %a
; CHECK-NOT:  .part1
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %a.i
  %b.i = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %x, ptr %b.i
  %y = load i32, ptr %b.i
  %a.i.next = getelementptr inbounds i32, ptr %a, i64 %i.next
  store i32 %y, ptr %a.i.next
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  ret void
}

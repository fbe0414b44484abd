; RUN: looppm opt -passes='loop-fusion' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; The call may not return, in which case only the first loop must have run.
; CHECK:      the call in %between, between the loops, must keep its place
; CHECK:      {{^}}second:
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %first, label %between
between:
  call void @g()
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %j.next = add nsw i64 %j, 1
  %a.j = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %a.j
  %b.j = getelementptr inbounds i32, ptr %b, i64 %j
  store i32 %x, ptr %b.j
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %second, label %exit
exit:
  ret void
}
declare void @g() memory(none)

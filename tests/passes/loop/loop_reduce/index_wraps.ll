; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; The 8-bit index wraps around, so the address does not simply step along.
; CHECK-NOT:   phi ptr
; CHECK:       %p = getelementptr inbounds i32, ptr %a, i64 %wide
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %low = trunc i64 %i to i8
  %wide = zext i8 %low to i64
  %p = getelementptr inbounds i32, ptr %a, i64 %wide
  store i32 1, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

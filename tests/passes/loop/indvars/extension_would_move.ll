; RUN: looppm opt -passes='loop(indvars)' %s | FileCheck %s
; Widening would only trade the extension of %sum for one of %x.
; CHECK:      %i = phi i32
; CHECK:      sext i32 %sum
target datalayout = "n32:64"

define void @extension_would_move(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %sum = add nsw i32 %i, %x
  %index = sext i32 %sum to i64
  call void (...) @use(i64 %index)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(...)

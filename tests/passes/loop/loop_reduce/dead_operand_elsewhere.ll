; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; The old base dies, but its block is not the loop's to edit.
; CHECK:       %b = getelementptr
; CHECK:       %reduced = phi ptr
define void @f(ptr %a) {
entry:
  %b = getelementptr i8, ptr %a, i64 8
  br label %preheader
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %loop ]
  %j = mul nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %b, i64 %j
  store i32 1, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

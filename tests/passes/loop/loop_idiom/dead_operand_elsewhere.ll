; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; The old address dies with the store, but its block is not the loop's to edit.
; CHECK:       %b = getelementptr
; CHECK:       @llvm.memset
; CHECK-NOT:   store
define void @f(ptr %a) {
entry:
  %b = getelementptr i8, ptr %a, i64 8
  br label %preheader
preheader:
  br label %loop
loop:
  %i = phi i64 [ 0, %preheader ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 0, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

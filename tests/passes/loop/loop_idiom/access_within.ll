; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; The last element is read before the loop gets to clear it.
; CHECK:       a load in the loop may touch what it writes
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^}}loop:
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^  store}}
define void @f(ptr %a) {
entry:
  %last = getelementptr inbounds i32, ptr %a, i64 99
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, align 4
  %v = load i32, ptr %last
  call void @use(i32 %v)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i32) memory(inaccessiblemem: write) nosync nounwind willreturn

; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; The program never branched on %a, which may be poison, so the new test needs it frozen.
; CHECK:       [[START:%.+]] = freeze ptr %a
; CHECK:       getelementptr i8, ptr [[START]], i64 1200
; CHECK:       %reduced = phi ptr {{.*}}[[START]], %entry
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %a, i64 %j
  call void @use(ptr %p)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(ptr)

; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; The address steps along and takes over the exit test, so the old induction variable goes. The new
; one has no
; flags, since it may pass the end of the array.
; CHECK:       [[END:%.+]] = getelementptr i8, ptr %a, i64 1200
; CHECK:       {{^}}loop:
; CHECK-NEXT:  %reduced = phi ptr [ %a, %entry ], [ %reduced.next, %loop ]
; CHECK-NEXT:  store i32 1, ptr %reduced
; CHECK-NEXT:  %reduced.next = getelementptr i8, ptr %reduced, i64 12
; CHECK-NEXT:  [[MORE:%.+]] = icmp ne ptr %reduced.next, [[END]]
; CHECK-NEXT:  br i1 [[MORE]], label %loop, label %exit
define void @f(ptr noundef %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; Each volatile or atomic store must happen as it is written.
; CHECK:       volatile or atomic
; CHECK:       volatile or atomic
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^}}loop:
; CHECK-NOT:   @llvm.mem
; CHECK:       {{^  store}}
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store volatile i32 0, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @g(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store atomic i32 0, ptr %p unordered, align 4
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

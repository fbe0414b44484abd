; RUN: looppm opt -passes='loop(loop-idiom)' -pass-remarks-missed %s 2>&1 | FileCheck %s
; If the call throws or halts, the later elements are never written, and may not exist.
; CHECK:       a call that may not return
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
  store i32 0, ptr %p, align 4
  call void @check()
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @check() memory(none)

; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; A marker must name its allocation, so no phi can merge two copies of that.
; CHECK:     br i1 %more, label %body, label %exit
; CHECK:     br label %test
define void @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %slot = alloca i32
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  call void @llvm.lifetime.start.p0(ptr %slot)
  br label %test
exit:
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)

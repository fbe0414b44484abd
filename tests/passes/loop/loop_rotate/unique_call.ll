; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; A noduplicate call must stay the only one.
; CHECK:     br i1 %more, label %body, label %exit
; CHECK:     br label %test
define void @count(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @unique()
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  call void @use(i32 %i)
  br label %test
exit:
  ret void
}

declare void @use(i32)
declare void @unique() noduplicate

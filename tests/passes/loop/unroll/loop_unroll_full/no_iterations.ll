; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The body never runs, but the code up to the test still does.
; CHECK:       call void @test(i32 0)
; CHECK-NOT:   call
; CHECK:       ret i32
declare void @use(i32)
declare void @test(i32)
define i32 @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @test(i32 %i)
  %more = icmp slt i32 %i, 0
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %i
}

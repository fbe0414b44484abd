; RUN: looppm opt -passes='loop(loop-unroll-full)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; A shader's loop has its test in the block after the header.
; CHECK:       call void @test(i32 0)
; CHECK-NEXT:  call void @use(i32 0)
; CHECK-NEXT:  call void @test(i32 1)
; CHECK-NEXT:  call void @use(i32 1)
; CHECK-NEXT:  call void @test(i32 2)
; CHECK-NOT:   call
; CHECK:       phi i32 [ 2, %entry ]
declare void @use(i32)
declare void @test(i32)
define i32 @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %test
test:
  call void @test(i32 %i)
  %more = icmp slt i32 %i, 2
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

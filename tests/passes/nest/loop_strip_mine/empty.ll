; RUN: looppm opt -passes='loop(loop-strip-mine<size=8>)' %s | FileCheck %s
; If the loop does not run at all, its result is what it started with.
; CHECK:      br i1 %{{.*}}, label %loop.preheader, label %exit
; CHECK:      call i64 @llvm.smin.i64(i64 %tile.rest, i64 8)
; CHECK:      {{^}}exit:
; CHECK-NEXT: phi i32 {{.*}}[ 7, %entry ]
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %hash = phi i32 [ 7, %entry ], [ %mixed, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %mixed = call i32 @mix(i32 %hash, i32 %i)
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %hash
}

declare i32 @mix(i32, i32)

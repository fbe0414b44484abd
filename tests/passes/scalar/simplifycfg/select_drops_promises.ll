; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; On the other path the result may be poison, so `noundef` must go.
; CHECK:      %y = call i32 @llvm.abs.i32(i32 %x, i1 true)
; CHECK-NEXT: select
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = call noundef i32 @llvm.abs.i32(i32 %x, i1 true)
  br label %join
join:
  %result = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %result
}

declare i32 @llvm.abs.i32(i32, i1)

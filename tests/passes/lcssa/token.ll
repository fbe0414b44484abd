; RUN: looppm opt -passes='lcssa,verify<lcssa>' %s | FileCheck %s
; No phi can carry a token, so it leaves the loop directly. The number beside it gets its phi.
; CHECK:      {{^}}exit:
; CHECK-NEXT: %value.lcssa = phi
; CHECK-NEXT: call void @llvm.consume(token %token, i32 %value.lcssa)
define void @token_out(i1 %again) {
entry:
  br label %loop
loop:
  %token = call token @llvm.produce()
  %value = call i32 @next()
  br i1 %again, label %loop, label %exit
exit:
  call void @llvm.consume(token %token, i32 %value)
  ret void
}

declare i32 @next()
declare token @llvm.produce()
declare void @llvm.consume(token, i32)

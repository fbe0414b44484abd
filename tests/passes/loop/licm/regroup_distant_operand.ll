; RUN: looppm opt -passes='loop(licm)' -verify-analysis-invalidation %s | FileCheck %s
; The two uses of %key cancel, but a loop pass must not erase it that far from the loop.
; CHECK: %key = mul
; CHECK: %twice = xor i32 %i, 0
define void @f(i32 %n) {
entry:
  %key = mul i32 %n, %n
  br label %preheader
preheader:
  br label %loop
loop:
  %i = call i32 @next(i32 0)
  %once = xor i32 %i, %key
  %twice = xor i32 %once, %key
  call i32 @next(i32 %twice)
  br label %loop
}

declare i32 @next(i32)

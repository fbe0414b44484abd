; RUN: looppm opt -passes=early-cse %s | FileCheck %s
; CHECK: add i32 %a, %b
declare i32 @g(i32) nounwind willreturn memory(none)
define i32 @f(i32 %x) {
  %a = call i32 @g(i32 %x) nomerge
  %b = call i32 @g(i32 %x) nomerge
  %sum = add i32 %a, %b
  ret i32 %sum
}

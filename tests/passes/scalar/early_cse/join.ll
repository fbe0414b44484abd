; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; Memory is unknown where paths meet: here the back edge brings a store from further down.
; CHECK: %current = load
define i32 @join(ptr %p, i1 %more) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %current = load i32, ptr %p
  %next = add i32 %current, 1
  store i32 %next, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

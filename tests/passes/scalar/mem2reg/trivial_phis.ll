; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; `x = x` changes nothing. The inner phi merges one value, and once it is gone so does the outer.
; CHECK-NOT: = phi
; CHECK:     ret i32 %start
define i32 @self_assignment(i32 %start, i1 %again) {
entry:
  %x = alloca i32
  store i32 %start, ptr %x
  br label %outer
outer:
  br label %inner
inner:
  %same = load i32, ptr %x
  store i32 %same, ptr %x
  br i1 %again, label %inner, label %latch
latch:
  br i1 %again, label %outer, label %exit
exit:
  %result = load i32, ptr %x
  ret i32 %result
}

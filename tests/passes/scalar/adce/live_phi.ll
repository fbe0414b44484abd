; RUN: looppm opt -passes=adce -S %s | FileCheck %s
; The arm is empty, but the phi needs to know whether it ran.
; CHECK:      br i1 %c
; CHECK:      phi
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %unused = add i32 %x, 1
  br label %join
join:
  %result = phi i32 [ 1, %then ], [ 0, %entry ]
  ret i32 %result
}

; RUN: looppm opt -passes=adce -S %s | FileCheck %s
; A store keeps the branch that decides whether it runs, but not the unused phi.
; CHECK:      br i1 %c
; CHECK:      store
; CHECK-NOT:  phi
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  store i32 %x, ptr %p
  br label %join
join:
  %result = phi i32 [ 1, %then ], [ 0, %entry ]
  ret i32 %x
}

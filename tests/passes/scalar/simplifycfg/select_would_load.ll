; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The branch may be all that keeps the pointer from being null.
; CHECK:      br i1 %c
; CHECK:      load
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = load i32, ptr %p
  br label %join
join:
  %result = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %result
}

; RUN: looppm opt -passes=adce -S %s | FileCheck %s
; Nothing needs either side, so the branch goes with them.
; CHECK:      entry:
; CHECK-NEXT: br label %join
; CHECK-NOT:  then:
; CHECK:      join:
; CHECK-NEXT: ret i32 %x
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = udiv i32 100, %x
  br label %join
join:
  %result = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %x
}

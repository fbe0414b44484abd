; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; A cheap arm runs always, and a select keeps its poison from the other path.
; CHECK:      entry:
; CHECK-NEXT: %y = add nsw i32 %x, 1
; CHECK-NEXT: %result = select i1 %c, i32 %y, i32 0
; CHECK-NEXT: ret i32 %result
define i32 @f(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = add nsw i32 %x, 1
  br label %join
join:
  %result = phi i32 [ %y, %then ], [ 0, %entry ]
  ret i32 %result
}

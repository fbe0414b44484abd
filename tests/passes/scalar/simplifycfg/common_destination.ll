; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The sum may be poison when the first test fails, so the two meet in a select, not an `and`.
; CHECK:      %or.cond = select i1 %small, i1 %positive, i1 false
; CHECK-NEXT: br i1 %or.cond, label %then, label %exit
define i32 @f(i32 %x, i32 %y) {
entry:
  %small = icmp slt i32 %x, 9
  br i1 %small, label %second, label %exit
second:
  %sum = add nsw i32 %x, %y
  %positive = icmp sgt i32 %sum, 0
  br i1 %positive, label %then, label %exit
then:
  call void @work(i32 0)
  br label %exit
exit:
  ret i32 0
}

declare void @work(i32)

; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The first branch reaches the shared block on the other outcome, so its test is turned.
; CHECK:      %small = icmp sge i32 %x, 9
; CHECK:      select i1 %small, i1 %positive, i1 false
define i32 @f(i32 %x, i32 %y) {
entry:
  %small = icmp slt i32 %x, 9
  br i1 %small, label %exit, label %second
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

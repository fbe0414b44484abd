; RUN: looppm opt -passes='simplifycfg<bonus-inst-threshold=0>' -S %s | FileCheck %s
; With no bonus instruction allowed, the sum stays behind the first branch.
; CHECK:      br i1 %small
; CHECK:      add nsw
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

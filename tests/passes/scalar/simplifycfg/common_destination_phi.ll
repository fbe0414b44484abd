; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The phi tells which test failed, so both branches stay.
; CHECK:      br i1 %small
; CHECK:      br i1 %positive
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
  %why = phi i32 [ 1, %entry ], [ 2, %second ], [ 3, %then ]
  ret i32 %why
}

declare void @work(i32)

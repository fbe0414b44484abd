; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; Tests of one value, joined by `or` or by a branch, become one switch.
; CHECK:      entry:
; CHECK-NEXT: switch i8 %c, label %exit [
; CHECK-NEXT: i8 32, label %blank
; CHECK-NEXT: i8 9, label %blank
; CHECK-NEXT: i8 10, label %line
; CHECK-NEXT: ]
define void @f(i8 %c) {
entry:
  %space = icmp eq i8 %c, 32
  %tab = icmp eq i8 %c, 9
  %either = select i1 %space, i1 true, i1 %tab
  br i1 %either, label %blank, label %next
next:
  %other = icmp ne i8 %c, 10
  br i1 %other, label %exit, label %line
blank:
  call void @work(i32 1)
  br label %exit
line:
  call void @work(i32 2)
  br label %exit
exit:
  ret void
}

declare void @work(i32)

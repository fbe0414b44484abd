; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; One case repeats the default and one cannot happen, which leaves a comparison.
; CHECK:      %cond = icmp eq i32 %x, 3
; CHECK-NEXT: br i1 %cond, label %three, label %exit
define void @f(i32 %x) {
entry:
  switch i32 %x, label %exit [ i32 1, label %exit  i32 2, label %never  i32 3, label %three ]
never:
  unreachable
three:
  call void @work(i32 3)
  br label %exit
exit:
  ret void
}

declare void @work(i32)

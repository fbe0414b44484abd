; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; `n <= 0` was false, so `0 < n` is true.
; CHECK:      br i1 %is_empty
; CHECK-NOT:  br i1
; CHECK-NOT:  i32 2
define void @f(i32 %n) {
entry:
  %is_empty = icmp sle i32 %n, 0
  br i1 %is_empty, label %exit, label %guard
guard:
  call void @work(i32 1)
  %has_items = icmp slt i32 0, %n
  br i1 %has_items, label %exit, label %never
never:
  call void @work(i32 2)
  br label %exit
exit:
  ret void
}

declare void @work(i32)

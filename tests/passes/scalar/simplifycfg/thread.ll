; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; When the left side of `&&` fails, there is no need to test the result.
; CHECK:      br i1 %a, label %right, label %exit
; CHECK-NOT:  phi
; CHECK:      br i1 %b, label %then, label %exit
define void @f(i1 %a, ptr %p) {
entry:
  br i1 %a, label %right, label %join
right:
  %b = load i1, ptr %p
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %b, %right ]
  br i1 %both, label %then, label %exit
then:
  call void @work(i32 1)
  br label %exit
exit:
  call void @work(i32 0)
  ret void
}

declare void @work(i32)

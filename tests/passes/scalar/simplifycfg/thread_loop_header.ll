; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The first iteration is certain, but skipping its test would enter the loop in the middle.
; CHECK:      header:
; CHECK-NEXT: %more = phi i1
define void @f() {
entry:
  br label %header
header:
  %more = phi i1 [ true, %entry ], [ %next, %body ]
  br i1 %more, label %body, label %exit
body:
  %next = call i1 @step()
  br label %header
exit:
  ret void
}

declare i1 @step()

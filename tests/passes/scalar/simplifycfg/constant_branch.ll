; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; A constant branch takes its dead side with it, even a loop, and the rest is one block.
; CHECK:      entry:
; CHECK-NEXT: ret i32 1
; CHECK-NEXT: }
define i32 @f() {
entry:
  br i1 true, label %join, label %spin
spin:
  %again = call i1 @more()
  br i1 %again, label %spin, label %join
join:
  %x = phi i32 [ 1, %entry ], [ 2, %spin ]
  ret i32 %x
}

declare i1 @more()

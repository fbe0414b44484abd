; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The store must run into `unreachable`, so the branch is never taken.
; CHECK:      entry:
; CHECK-NEXT: ret void
define void @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %bad, label %exit
bad:
  store i32 1, ptr %p
  unreachable
exit:
  ret void
}

; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The call may end the program first, so the branch to it stays.
; CHECK:      br i1 %c
; CHECK:      call void @work
define void @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %bad, label %exit
bad:
  call void @work(i32 1)
  unreachable
exit:
  ret void
}

declare void @work(i32)

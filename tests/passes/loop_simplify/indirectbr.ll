; RUN: looppm opt -passes=loop-simplify %s | FileCheck %s
; The edge out of an indirect branch cannot move, so there is no preheader. The exit is still split.
; CHECK:      indirectbr ptr %target, [label %loop, label %exit]
; CHECK-NOT:  loop.preheader
; CHECK:      br i1 %again, label %loop, label %exit.loopexit
define void @computed_goto(i1 %enter, i1 %again) {
entry:
  %target = select i1 %enter, ptr blockaddress(@computed_goto, %loop), ptr blockaddress(@computed_goto, %exit)
  indirectbr ptr %target, [label %loop, label %exit]
loop:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

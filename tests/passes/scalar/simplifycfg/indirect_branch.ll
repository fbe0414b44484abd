; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; A computed jump must still find the block whose address it holds.
; CHECK:      indirectbr ptr %where, [label %empty, label %other]
; CHECK:      {{^}}empty:
@label = global ptr blockaddress(@f, %empty)

define void @f(ptr %where) {
entry:
  indirectbr ptr %where, [label %empty, label %other]
empty:
  br label %exit
other:
  call void @work(i32 1)
  br label %exit
exit:
  ret void
}

declare void @work(i32)

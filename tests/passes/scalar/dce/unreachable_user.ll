; RUN: looppm opt -passes=dce %s | FileCheck %s
; A use in an unreachable block is still a use: the IR must stay well formed.
; CHECK: %sum = add
define i32 @unreachable_user(i32 %x) {
entry:
  %sum = add i32 %x, 1
  ret i32 0
never:
  ret i32 %sum
}

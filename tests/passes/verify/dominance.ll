; RUN: not looppm opt -passes=verify -disable-verify %s 2>&1 | FileCheck %s
; The error names the function, the block, the rule and the instruction.
; CHECK:      in function @skipped, block %join: %sum does not dominate this use
; CHECK-SAME: control can reach %join without passing %then
; CHECK-NEXT: ret i32 %sum
define i32 @skipped(i1 %flag, i32 %x) {
entry:
  br i1 %flag, label %then, label %join
then:
  %sum = add i32 %x, 1
  br label %join
join:
  ret i32 %sum
}

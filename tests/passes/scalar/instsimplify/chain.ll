; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; Each fold enables the next, and what they leave unused goes too.
; CHECK:      define
; CHECK-NEXT: ret i1 %flag
define i1 @chain(i1 %flag, i32 %x) {
  %wide = zext i1 %flag to i32
  %sum = add i32 %x, %wide
  %back = sub i32 %sum, %x
  %test = icmp ne i32 %back, 0
  ret i1 %test
}

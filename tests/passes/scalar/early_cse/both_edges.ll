; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; Both edges lead to the same block, so arriving there says nothing.
; CHECK: ret i1 %c
define i1 @both_edges(i1 %c) {
entry:
  br i1 %c, label %next, label %next
next:
  ret i1 %c
}

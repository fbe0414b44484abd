; RUN: not looppm opt -passes='loop-unroll<count=0>' %s 2>&1 | FileCheck %s
; CHECK: 'count' is an integer from 1 to 50000, not 0
define void @f() {
  ret void
}

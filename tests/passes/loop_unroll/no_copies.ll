; RUN: not looppm opt -passes='loop-unroll<count=0>' %s 2>&1 | FileCheck %s
; CHECK: cannot make 0 copies; use count=1 or more
define void @f() {
  ret void
}

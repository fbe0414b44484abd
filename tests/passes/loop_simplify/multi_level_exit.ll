; RUN: looppm opt -passes='loop-simplify,print<loops>' %s 2>&1 | FileCheck %s
; Both loops leave for one block. Each gets an exit of its own, which is in neither loop.
; CHECK:      Loop at depth 1 containing: %outer<header>,%inner<exiting>,%inner.latch,%outer.latch<latch><exiting>{{$}}
; CHECK-NEXT: Loop at depth 2 containing: %inner<header><exiting>,%inner.latch<latch><exiting>{{$}}
; CHECK:      br i1 %a, label %exit.loopexit, label %inner.latch
; CHECK:      br i1 %b, label %inner, label %outer.latch
; CHECK:      br i1 %c, label %outer, label %exit.loopexit1
; CHECK:      %how = phi i32 [ 1, %exit.loopexit ], [ 2, %exit.loopexit1 ]
define i32 @break_out(i1 %a, i1 %b, i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %a, label %exit, label %inner.latch
inner.latch:
  br i1 %b, label %inner, label %outer.latch
outer.latch:
  br i1 %c, label %outer, label %exit
exit:
  %how = phi i32 [ 1, %inner ], [ 2, %outer.latch ]
  ret i32 %how
}

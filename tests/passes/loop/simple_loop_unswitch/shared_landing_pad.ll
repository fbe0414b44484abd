; RUN: looppm opt -passes='loop(simple-loop-unswitch<nontrivial>)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The edges into a landing pad cannot be split, so both versions unwind to it, each with its count.
; CHECK:      br i1 %flag, label %loop.us
; CHECK:      {{^}}caught:
; CHECK-NEXT: phi i32 [ %i, %work ], [ %i.us, %work.us ]
; CHECK-NEXT: landingpad
define i32 @count(i1 %flag) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %flag, label %extra, label %work
extra:
  call void @step()
  br label %work
work:
  invoke void @step() to label %latch unwind label %caught
latch:
  %next = add i32 %i, 1
  br label %loop
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 %i
}

declare void @step()
declare i32 @personality(...)

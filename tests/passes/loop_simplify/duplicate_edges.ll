; RUN: looppm opt -passes=loop-simplify %s | FileCheck %s
; All the edges of a switch to one block move together, and each phi keeps one entry per edge.
; CHECK:      switch i32 %n, label %exit [
; CHECK-NEXT: i32 0, label %loop.preheader
; CHECK-NEXT: i32 1, label %loop.preheader
; CHECK:      %i = phi i32 [ 0, %loop.preheader ], [ %next, %loop ]{{$}}
; CHECK:      i32 7, label %exit.loopexit
; CHECK-NEXT: i32 9, label %exit.loopexit
; CHECK:      %result = phi i32 [ -1, %entry ], [ %next, %exit.loopexit ]{{$}}
define i32 @switches(i32 %n) {
entry:
  switch i32 %n, label %exit [ i32 0, label %loop  i32 1, label %loop ]
loop:
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  switch i32 %next, label %loop [ i32 7, label %exit  i32 9, label %exit ]
exit:
  %result = phi i32 [ -1, %entry ], [ %next, %loop ], [ %next, %loop ]
  ret i32 %result
}

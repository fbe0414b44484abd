; RUN: looppm opt -passes='loop-simplify,print<loops>' %s 2>&1 | FileCheck %s
; One back edge leaves %row as it was, so it closes an inner loop and the other an outer one.
; CHECK:      Loop at depth 1 containing: %loop.outer<header>,%loop,%next_row<latch><exiting>{{$}}
; CHECK-NEXT: Loop at depth 2 containing: %loop<header><latch><exiting>{{$}}
; CHECK:      {{^}}loop.outer:
; CHECK-NEXT: %row.ph = phi i32 [ 0, %entry ], [ %row.next, %next_row ]
; CHECK-NOT:  backedge
define void @shared_header(i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  %row = phi i32 [ 0, %entry ], [ %row, %loop ], [ %row.next, %next_row ]
  br i1 %a, label %loop, label %next_row
next_row:
  %row.next = add i32 %row, 1
  br i1 %b, label %loop, label %exit
exit:
  ret void
}

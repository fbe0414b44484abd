; RUN: looppm opt -passes='loop-unroll<no-partial;no-runtime>' -pass-remarks-missed=unroll -verify-each -verify-analysis-invalidation %s 2>&1 | FileCheck %s
; The options turn off each kind of unrolling.
; CHECK:       partial unrolling is turned off
; CHECK:       remainder loops are turned off
; CHECK:       br i1 %more, label %loop, label %exit
; CHECK:       br i1 %more, label %loop, label %exit
declare void @use(i32)
define void @known() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @unknown(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

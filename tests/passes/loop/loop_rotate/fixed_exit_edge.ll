; RUN: looppm opt -passes='loop(loop-rotate)' -verify-each -verify-analysis-invalidation %s | FileCheck %s
; The edge of an indirect branch cannot be split, so it has to share its exit with the guard.
; CHECK:      br i1 %more.first, label %body.lr.ph, label %exit
; CHECK:      indirectbr ptr %target, [label %step, label %exit]
; CHECK:      br i1 %more, label %body, label %test.exit_crit_edge
; CHECK:      {{^}}exit:
; CHECK-NEXT: %last = phi i32
; CHECK-DAG:  [ 0, %entry ]
; CHECK-DAG:  [ %i, %body ]
define i32 @count(i32 %n, ptr %target) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  indirectbr ptr %target, [label %step, label %exit]
step:
  %next = add i32 %i, 1
  br label %test
exit:
  %last = phi i32 [ %i, %test ], [ %i, %body ]
  ret i32 %last
}

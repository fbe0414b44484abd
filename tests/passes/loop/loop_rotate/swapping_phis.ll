; RUN: looppm opt -passes='loop(loop-rotate)' %s | FileCheck %s
; The phis take their values all at once, and the exit gets the one from the last test.
; CHECK:     {{^}}body:
; CHECK-DAG: %a = phi i32 [ %b, %body ], [ 1, %body.lr.ph ]
; CHECK-DAG: %b = phi i32 [ %a, %body ], [ 2, %body.lr.ph ]
; CHECK:     %b.lcssa = phi i32 [ %b, %body ]
; CHECK:     phi i32 [ %b.lcssa, %test.exit_crit_edge ], [ 1, %entry ]
define i32 @swap() {
entry:
  br label %test
test:
  %a = phi i32 [ 1, %entry ], [ %b, %body ]
  %b = phi i32 [ 2, %entry ], [ %a, %body ]
  %more = call i1 @more()
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %a)
  br label %test
exit:
  ret i32 %a
}

declare void @use(i32)
declare i1 @more()

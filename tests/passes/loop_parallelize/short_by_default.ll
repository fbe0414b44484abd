; RUN: looppm opt -passes='loop-parallelize' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; Without min-trips, a small body needs many iterations to repay starting the teams.

; CHECK-DAG: function short: loop %loop: declined because it has fewer than
define void @short(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function long: loop %loop: shared out
define void @long(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 20000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

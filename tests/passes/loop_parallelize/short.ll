; RUN: looppm opt -passes='loop-parallelize<min-trips=100>' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; A known count is compared with min-trips now, and an unknown one when the loop starts.

; CHECK-DAG: function short: loop %loop: declined because it has fewer than 100 iterations
define void @short(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 99
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function long: loop %loop: shared out over teams{{$}}
define void @long(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function unknown: loop %loop: shared out over teams, if at run time it is long enough
define void @unknown(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

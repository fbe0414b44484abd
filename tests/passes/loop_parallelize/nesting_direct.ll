; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; What a region calls gets no region of its own. Other functions may.

; CHECK-DAG: function called: loop %loop: declined because @called may run inside an OpenMP region
define internal void @called(ptr noalias %a, i64 noundef %n) {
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

; CHECK-DAG: function elsewhere: loop %loop: shared out
define void @elsewhere(ptr noalias %a, i64 noundef %n) {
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

define internal void @region(ptr %global, ptr %bound, ptr %a) {
  call void @called(ptr %a, i64 9)
  ret void
}

define void @main(ptr %callback) {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 1, ptr @region, ptr %callback)
  ret void
}
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)

; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; A region that calls through a pointer may reach whatever has an address, or a public name.

; CHECK-DAG: function in_table: loop %loop: declined because @in_table may run inside an OpenMP region
define internal void @in_table(ptr noalias %a, i64 noundef %n) {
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

; CHECK-DAG: function public: loop %loop: declined because @public may run inside an OpenMP region
define void @public(ptr noalias %a, i64 noundef %n) {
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

; CHECK-DAG: function hidden: loop %loop: shared out
define internal void @hidden(ptr noalias %a, i64 noundef %n) {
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

@table = global [1 x ptr] [ptr @in_table]

define internal void @region(ptr %global, ptr %bound, ptr %callback) {
  call void %callback(ptr null, i64 0)
  ret void
}

define void @main(ptr %callback) {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 1, ptr @region, ptr %callback)
  ret void
}
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)

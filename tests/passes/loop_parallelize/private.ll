; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; A stack slot is private only if its life starts in each iteration, and its address stays there.

; CHECK-DAG: function fresh: loop %loop: shared out
define void @fresh(ptr noalias %a, i64 noundef %n) {
entry:
  %t = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  call void @llvm.lifetime.start.p0(ptr %t)
  store i64 %i, ptr %t
  call void @llvm.lifetime.end.p0(ptr %t)
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function unmarked: loop %loop: declined because it carries the output dependence
define void @unmarked(ptr noalias %a, i64 noundef %n) {
entry:
  %t = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  store i64 %i, ptr %t
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function read_first: loop %loop: declined because its variable %t may be seen outside
define void @read_first(ptr noalias %a, i64 noundef %n) {
entry:
  %t = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  load i64, ptr %t
  call void @llvm.lifetime.start.p0(ptr %t)
  store i64 %i, ptr %t
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function read_afterward: loop %loop: declined because its variable %t may be seen outside
define void @read_afterward(ptr noalias %a, i64 noundef %n) {
entry:
  %t = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  call void @llvm.lifetime.start.p0(ptr %t)
  store i64 %i, ptr %t
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  load i64, ptr %t
  ret void
}

; CHECK-DAG: function escapes: loop %loop: declined because its variable %t may be seen outside
define void @escapes(ptr noalias %a, i64 noundef %n) {
entry:
  %t = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  call void @llvm.lifetime.start.p0(ptr %t)
  store ptr %t, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %t)
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function huge: loop %loop: declined because its variables would take 800000 bytes
define void @huge(ptr noalias %a, i64 noundef %n) {
entry:
  %t = alloca [100000 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  call void @llvm.lifetime.start.p0(ptr %t)
  store i64 %i, ptr %t
  call void @llvm.lifetime.end.p0(ptr %t)
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

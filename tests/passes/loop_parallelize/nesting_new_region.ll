; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; The caller's loop is the outer one, wherever it stands in the module.
; CHECK: function caller: loop %loop: shared out
; CHECK: function callee: loop %loop: declined because @callee may run inside an OpenMP region
define void @callee(ptr noalias %a, i64 noundef %n) nounwind willreturn memory(none) {
entry:
  %table = alloca [64 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i64, ptr %table, i64 %i
  store i64 %n, ptr %cell
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @caller(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  call void @callee(ptr null, i64 %i)
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

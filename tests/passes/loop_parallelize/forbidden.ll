; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; Metadata and optnone keep the pass away.

; CHECK-DAG: function marked: loop %loop: declined because its metadata forbids
define void @marked(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK-DAG: @unoptimized: declined because it is marked optnone
define void @unoptimized(ptr noalias %a, i64 noundef %n) noinline optnone {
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

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.disable_nonforced"}

; RUN: looppm opt -passes='loop-parallelize<teams=2;min-trips=1>' -pass-remarks=parallelize -pass-remarks-missed=parallelize -disable-output %s 2>&1 | FileCheck %s
; The remark names what one iteration hands to another.

; CHECK-DAG: function memory: loop %loop: declined because it carries the flow dependence [1] from the store to %a in %loop to the load of %a
define void @memory(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %before = getelementptr inbounds i64, ptr %slot, i64 -1
  %old = load i64, ptr %before
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-DAG: function sum: loop %loop: declined because each iteration hands %sum on to the next, and floating-point
define void @sum(ptr noalias %a, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %total, %loop ]
  %slot = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %slot
  %total = fadd fast double %sum, 1.0
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

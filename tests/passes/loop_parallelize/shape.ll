; RUN: looppm opt -passes='loop-parallelize<teams=4;min-trips=100>' -S %s | FileCheck %s
; A loop of unknown length is tested, and keeps a serial version. The runtime divides up the rest.
; CHECK:      %is.long = 
; CHECK-NEXT: br i1 %is.long, label %if.long, label %serial
; CHECK:      br i1 %is.outermost, label %if.outermost, label %serial
; CHECK:      @__kmpc_push_num_teams_51(ptr @omp.ident, i32 %thread, i32 4, i32 4, i32 1)
; CHECK:      @__kmpc_fork_teams(ptr @omp.ident, i32 1, ptr @fill.teams, ptr %captured)
; CHECK:      teams.exit:
; CHECK-NEXT: br label %exit
; CHECK:      store i64 %i, ptr %slot
; CHECK:      define internal void @fill.teams(
; CHECK:      @__kmpc_for_static_init_8(ptr @omp.ident.1, i32 %thread, i32 92,
; CHECK:      store i64 %i.shared, ptr %slot.shared
; CHECK:      @__kmpc_for_static_fini(
define void @fill(ptr noalias %a, i64 noundef %n) {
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

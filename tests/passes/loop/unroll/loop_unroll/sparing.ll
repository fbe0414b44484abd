; RUN: looppm opt -passes='loop-unroll<sparing>' -pass-remarks -pass-remarks-missed -disable-output %s 2>&1 | FileCheck %s
; Only the plain loop gains enough from losing tests.
; CHECK-DAG: unrolled 8 times
; CHECK-DAG: it calls a function that has effects
; CHECK-DAG: it has several exits
define void @f(ptr %p) {
entry:
  br label %plain
plain:
  %i = phi i32 [ 0, %entry ], [ %i.next, %plain ]
  store volatile i32 %i, ptr %p
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i.next, 800
  br i1 %i.more, label %plain, label %calling
calling:
  %j = phi i32 [ 0, %plain ], [ %j.next, %calling ]
  call void @work()
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, 800
  br i1 %j.more, label %calling, label %searching
searching:
  %k = phi i32 [ 0, %calling ], [ %k.next, %latch ]
  %found = load volatile i1, ptr %p
  br i1 %found, label %exit, label %latch
latch:
  %k.next = add i32 %k, 1
  %k.more = icmp ult i32 %k.next, 800
  br i1 %k.more, label %searching, label %exit
exit:
  ret void
}

declare void @work()

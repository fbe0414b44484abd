; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The call may jump back to the setjmp, after which the heap must be up to date.
; CHECK:      {{^}}loop:
; CHECK:      store i32 %new
; CHECK-NEXT: call void @may_jump
define void @promote_long_jump(ptr %p, i32 %n) {
entry:
  %cell = call ptr @calloc(i64 1, i64 4)
  %jumped = call i32 @setjmp(ptr %p)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %cell
  %new = add i32 %old, %i
  store i32 %new, ptr %cell
  call void @may_jump()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare noalias ptr @calloc(i64, i64)
declare i32 @setjmp(ptr) returns_twice
declare void @may_jump()

; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; Under a guard, only a load from memory that is known to exist can be hoisted.
; CHECK:      {{^}}entry:
; CHECK-NEXT: %safe = load
; CHECK:      {{^}}then:
; CHECK-NEXT: %risky = load
; CHECK-NEXT: %beyond = load
; CHECK-NEXT: %misaligned = load
define void @guarded_load(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %latch
then:
  %safe = load i32, ptr @g
  %risky = load i32, ptr %p
  %beyond = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  %misaligned = load i32, ptr @g, align 16
  call void @use(i32 %safe, i32 %risky, i32 %beyond, i32 %misaligned)
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@g = global i32 0
declare void @use(i32, i32, i32, i32) nounwind willreturn memory(inaccessiblemem: readwrite)

; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; Unreachable code may store a value before loading it. It adds an entry to a phi, but no value.
; CHECK:      {{^}}dead:
; CHECK-NEXT: br i1 %flag, label %dead, label %join
; CHECK:      {{^}}join:
; CHECK-NEXT: %x.0 = phi i32 [ 1, %entry ], [ 2, %then ], [ poison, %dead ]
; CHECK-NEXT: ret i32 %x.0
define i32 @dead_store(i1 %flag) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  br i1 %flag, label %then, label %join
then:
  store i32 2, ptr %x
  br label %join
dead:
  store i32 %circular, ptr %x
  %circular = load i32, ptr %x
  br i1 %flag, label %dead, label %join
join:
  %value = load i32, ptr %x
  ret i32 %value
}

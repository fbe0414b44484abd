; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; The slot has one store and lives in one block, but the load reads the previous iteration's value.
; CHECK:      {{^}}loop:
; CHECK-NEXT: %last.0 = phi i32 [ undef, %entry ], [ %fresh, %loop ]
; CHECK-NEXT: %fresh = call i32 @next(i32 %last.0)
; CHECK-NEXT: br label %loop
define void @carried() {
entry:
  %last = alloca i32
  br label %loop
loop:
  %old = load i32, ptr %last
  %fresh = call i32 @next(i32 %old)
  store i32 %fresh, ptr %last
  br label %loop
}

declare i32 @next(i32)

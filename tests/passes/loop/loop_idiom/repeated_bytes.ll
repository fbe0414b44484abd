; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; Any value that is one byte repeated will do, whatever its type.
; CHECK-LABEL: @ones(
; CHECK:       @llvm.memset.p0.i64({{.*}}, i8 -1, i64 400,
; CHECK-LABEL: @floats(
; CHECK:       @llvm.memset.p0.i64({{.*}}, i8 64, i64 400,
; CHECK-LABEL: @variable(
; CHECK:       @llvm.memset.p0.i64({{.*}}, i8 %byte, i64 100,
define void @ones(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 -1, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @floats(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds float, ptr %a, i64 %i
  store float 0x4008080800000000, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @variable(ptr %a, i8 %byte) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %byte, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

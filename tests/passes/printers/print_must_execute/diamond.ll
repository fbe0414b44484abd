; RUN: looppm opt -passes='print<must-execute>' -disable-output %s 2>&1 | FileCheck %s
; The arm may be skipped, and the call may not return; the join runs up to the call.
; CHECK:      Must-execute for function 'diamond':
; CHECK-NEXT: Loop %loop:
; CHECK-NEXT: br i1 %c, label %arm, label %join
; CHECK-NEXT: call void @unknown()
; CHECK-NOT:  br
define void @diamond(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  call void @unknown()
  br label %loop
}

declare void @unknown()

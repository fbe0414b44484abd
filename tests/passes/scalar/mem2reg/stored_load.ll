; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; Each stored value is a load that goes away too, so the two phis end up reading each other.
; CHECK:      {{^}}exit:
; CHECK-NEXT: ret i32 %b.0
; CHECK:      {{^}}loop:
; CHECK-NEXT: %b.0 = phi i32 [ 2, %entry ], [ %a.0, %loop ]
; CHECK-NEXT: %a.0 = phi i32 [ 1, %entry ], [ %b.0, %loop ]
; CHECK-NEXT: br i1 %again
define i32 @swap(i1 %again) {
entry:
  %a = alloca i32
  %b = alloca i32
  %spare = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  br label %loop
exit:
  %result = load i32, ptr %a
  ret i32 %result
loop:
  %old.a = load i32, ptr %a
  store i32 %old.a, ptr %spare
  %old.b = load i32, ptr %b
  store i32 %old.b, ptr %a
  %saved = load i32, ptr %spare
  store i32 %saved, ptr %b
  br i1 %again, label %loop, label %exit
}

; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; Two stores meet at the join, so it needs a phi. The variable that nothing reads there needs none.
; CHECK:      entry:
; CHECK-NEXT: br i1 %flag
; CHECK:      {{^}}then:
; CHECK-NEXT: br label %join
; CHECK:      {{^}}join:
; CHECK-NEXT: %x.0 = phi i32 [ 1, %then ], [ 2, %else ]
; CHECK-NEXT: ret i32 %x.0
define i32 @diamond(i1 %flag) {
entry:
  %x = alloca i32
  %unread = alloca i32
  br i1 %flag, label %then, label %else
then:
  store i32 1, ptr %x
  store i32 3, ptr %unread
  br label %join
else:
  store i32 2, ptr %x
  store i32 4, ptr %unread
  br label %join
join:
  %value = load i32, ptr %x
  ret i32 %value
}

; RUN: looppm opt -passes=sccp %s | FileCheck %s

; Undef may be taken for the constant that it meets, but not for poison or for what may be poison.
; CHECK-LABEL: @vague(
; CHECK:      %varying = phi i32 [ undef, %entry ], [ %x, %then ]
; CHECK-NEXT: call void @use(i32 4, i32 undef, i32 %varying)
define void @vague(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %four = phi i32 [ undef, %entry ], [ 4, %then ]
  %vague = phi i32 [ undef, %entry ], [ poison, %then ]
  %varying = phi i32 [ undef, %entry ], [ %x, %then ]
  call void @use(i32 %four, i32 %vague, i32 %varying)
  ret void
}

; One operand may decide a result, and that a switch.
; CHECK-LABEL: @decided(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %zero
; CHECK-NOT:  other:
define i32 @decided(i32 %x) {
entry:
  %product = mul i32 %x, 0
  switch i32 %product, label %other [ i32 0, label %zero ]
zero:
  ret i32 0
other:
  ret i32 1
}

declare void @use(i32, i32, i32)

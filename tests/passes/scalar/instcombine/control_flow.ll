; RUN: looppm opt -S -passes='instcombine' %s | FileCheck %s
; A negated branch swaps its targets, and their weights with them.
; CHECK-LABEL: @flag
; CHECK:       br i1 %p, label %join, label %other, !prof [[WEIGHTS:![0-9]+]]
; A truth value that went through a byte is one again.
; CHECK:       %test = phi i1 [ false, %entry ], [ %q, %other ]
; CHECK-NEXT:  ret i1 %test
define i1 @flag(i1 %p, i1 %q) {
entry:
  %not = xor i1 %p, true
  br i1 %not, label %other, label %join, !prof !0
other:
  %byte = zext i1 %q to i8
  br label %join
join:
  %flag = phi i8 [ 0, %entry ], [ %byte, %other ]
  %test = icmp ne i8 %flag, 0
  ret i1 %test
}

; Rust builds an `Option` in two steps. Its tag is known on each edge.
; CHECK-LABEL: @option
; CHECK:       %tag = phi i64 [ 0, %entry ], [ 1, %some ]
; CHECK-NEXT:  ret i64 %tag
define i64 @option(i1 %p, i64 %x) {
entry:
  br i1 %p, label %some, label %join
some:
  br label %join
join:
  %tagged = phi {i64, i64} [ {i64 0, i64 poison}, %entry ], [ {i64 1, i64 poison}, %some ]
  %option = insertvalue {i64, i64} %tagged, i64 %x, 1
  %tag = extractvalue {i64, i64} %option, 0
  ret i64 %tag
}

; What one side needs moves there, but never into a loop.
; CHECK-LABEL: @sink
; CHECK:       %invariant = mul
; CHECK-NEXT:  br i1
; CHECK:       {{^}}exit:
; CHECK-NEXT:  %square = mul
; CHECK-NEXT:  %cube = mul
define i32 @sink(i32 %x, i32 %y, i1 %p, ptr %out) {
entry:
  %square = mul i32 %x, %x
  %cube = mul i32 %square, %x
  %invariant = mul i32 %x, %y
  br i1 %p, label %loop, label %exit
loop:
  store volatile i32 %invariant, ptr %out
  br label %loop
exit:
  ret i32 %cube
}

; CHECK: [[WEIGHTS]] = !{!"branch_weights", i32 9, i32 1}
!0 = !{!"branch_weights", i32 1, i32 9}

; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; The inner `if` becomes a select before the block after it can be skipped.
; CHECK:      entry:
; CHECK-NEXT: %inner = select i1 %d, i32 1, i32 2
; CHECK-NEXT: %outer = select i1 %c, i32 %inner, i32 3
; CHECK-NEXT: ret
define i32 @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %test, label %outer.end
test:
  br i1 %d, label %one, label %inner.end
one:
  br label %inner.end
inner.end:
  %inner = phi i32 [ 1, %one ], [ 2, %test ]
  br label %outer.end
outer.end:
  %outer = phi i32 [ %inner, %inner.end ], [ 3, %entry ]
  br label %exit
exit:
  ret i32 %outer
}

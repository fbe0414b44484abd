; RUN: looppm opt -passes='print<branch-prob>,print<block-freq>' -disable-output %s 2>&1 | FileCheck %s
; Three times in four the loop goes on, so it runs four times. These are the lines that opt prints.
; CHECK:      Printing analysis 'Branch Probability Analysis' for function 'f':
; CHECK:      edge %entry -> %loop probability is 0x80000000 / 0x80000000 = 100.00% [HOT edge]
; CHECK-NEXT: edge %loop -> %loop probability is 0x60000000 / 0x80000000 = 75.00%{{$}}
; CHECK-NEXT: edge %loop -> %exit probability is 0x20000000 / 0x80000000 = 25.00%{{$}}
; CHECK:      block-frequency-info: f
; CHECK-NEXT: - entry: float = 1.0, int = 4503599627370496
; CHECK-NEXT: - loop: float = 4.0, int = 18014398509481984
; CHECK-NEXT: - exit: float = 1.0, int = 4503599627370496
define void @f(i1 %more) {
entry:
  br label %loop
loop:
  br i1 %more, label %loop, label %exit, !prof !0
exit:
  ret void
}
!0 = !{!"branch_weights", i32 3, i32 1}

; RUN: looppm opt -S -passes='lower-expect' %s | FileCheck %s
; The value is expected to be zero, so the edge for "not zero" is the rare one.
; CHECK:      %test = icmp ne i64 %x, 0
; CHECK-NEXT: br i1 %test, label %rare, label %usual, !prof [[WEIGHTS:![0-9]+]]
; CHECK:      [[WEIGHTS]] = !{!"branch_weights", i32 1, i32 2000}
define i64 @unlikely(i64 %x) {
  %expected = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %test = icmp ne i64 %expected, 0
  br i1 %test, label %rare, label %usual
rare:
  ret i64 1
usual:
  ret i64 2
}

declare i64 @llvm.expect.i64(i64, i64)

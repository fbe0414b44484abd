; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; Nothing after `exit` can run, not even an invoke whose result is used.
; CHECK:      call void @exit(i32 1)
; CHECK-NEXT: unreachable
; CHECK-NEXT: }
define i32 @f() personality ptr null {
entry:
  call void @exit(i32 1)
  %x = invoke i32 @next() to label %done unwind label %pad
done:
  ret i32 %x
pad:
  %caught = landingpad i32 cleanup
  ret i32 0
}

declare void @exit(i32) noreturn
declare i32 @next()

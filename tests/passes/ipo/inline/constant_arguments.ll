; RUN: looppm opt -passes='cgscc(inline<threshold=1>)' %s | FileCheck %s
; Only what a call may run is priced and copied, so one call fits the threshold and the other not.
declare void @work(i32)
define i32 @scale(i32 %x, i32 %by) {
entry:
  %is_one = icmp eq i32 %by, 1
  br i1 %is_one, label %done, label %slow
slow:
  call void @work(i32 %x)
  call void @work(i32 %by)
  %product = mul i32 %x, %by
  br label %done
done:
  %result = phi i32 [%x, %entry], [%product, %slow]
  ret i32 %result
}
; CHECK-LABEL: define i32 @known(
; CHECK-NOT:     call
; CHECK:         ret i32 %a
define i32 @known(i32 %a) {
  %r = call i32 @scale(i32 %a, i32 1)
  ret i32 %r
}
; CHECK-LABEL: define i32 @unknown(
; CHECK-NEXT:    call i32 @scale(
define i32 @unknown(i32 %a, i32 %b) {
  %r = call i32 @scale(i32 %a, i32 %b)
  ret i32 %r
}

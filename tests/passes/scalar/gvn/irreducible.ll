; RUN: looppm opt -passes=gvn %s | FileCheck %s
; The load moves to an edge out of %other, a block that the walk has yet to visit.
; CHECK:      {{^}}loop.preheader:
; CHECK-NEXT:   %value.pre = load
; CHECK:        %value = phi
declare void @clobber()
define i32 @two_entries(ptr %p, i1 %a, i1 %b, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %a, label %loop, label %other
loop:
  %value = load i32, ptr %p
  br i1 %b, label %loop, label %other
other:
  %result = phi i32 [0, %entry], [%value, %loop]
  call void @clobber()
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %result
}

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; Below 5 is below 10, but not below 5 says nothing about 10.
; CHECK:      {{^}}small:
; CHECK-NEXT: ret i1 true
; CHECK:      {{^}}large:
; CHECK-NEXT: %unknown = icmp
define i1 @implied(i32 %x) {
entry:
  %test = icmp slt i32 %x, 5
  br i1 %test, label %small, label %large
small:
  %known = icmp slt i32 %x, 10
  ret i1 %known
large:
  %unknown = icmp slt i32 %x, 10
  ret i1 %unknown
}

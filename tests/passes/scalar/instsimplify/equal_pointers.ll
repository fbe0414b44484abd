; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; Equal integers are interchangeable. Equal pointers may belong to different objects.
; CHECK: call void @use(i64 %b, ptr %pointer)
define void @equal(i64 %a, i64 %b, ptr %p, ptr %q) {
  %same_integer = icmp eq i64 %a, %b
  %integer = select i1 %same_integer, i64 %a, i64 %b
  %same_pointer = icmp eq ptr %p, %q
  %pointer = select i1 %same_pointer, ptr %p, ptr %q
  call void @use(i64 %integer, ptr %pointer)
  ret void
}
declare void @use(...)

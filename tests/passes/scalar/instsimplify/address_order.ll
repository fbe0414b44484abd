; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; Offsets from one pointer decide equality, but decide order only if they cannot wrap around.
; CHECK: call void @use(i1 false, i1 true, i1 %may_wrap)
define void @order(ptr %p) {
  %before = getelementptr inbounds i32, ptr %p, i64 -1
  %anywhere = getelementptr i32, ptr %p, i64 1
  %equal = icmp eq ptr %p, %anywhere
  %below = icmp ult ptr %before, %p
  %may_wrap = icmp ult ptr %p, %anywhere
  call void @use(i1 %equal, i1 %below, i1 %may_wrap)
  ret void
}
declare void @use(...)

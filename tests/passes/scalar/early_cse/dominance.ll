; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; A value is reused in the blocks that it dominates, and not in a sibling or after the join.
; CHECK: call void @use(i32 %top, i32 %left)
; CHECK: call void @use(i32 %right)
; CHECK: call void @use(i32 %after)
define void @diamond(i32 %a, i1 %c) {
entry:
  %top = add i32 %a, 1
  br i1 %c, label %then, label %else
then:
  %again = add i32 %a, 1
  %left = mul i32 %top, 3
  call void @use(i32 %again, i32 %left)
  br label %join
else:
  %right = mul i32 %top, 3
  call void @use(i32 %right)
  br label %join
join:
  %after = mul i32 %top, 3
  call void @use(i32 %after)
  ret void
}
declare void @use(...)

; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; A true conjunction settles both parts, also where they are computed again. A false one does not.
; CHECK: call void @use(i1 true, i1 true)
; CHECK: call void @use(i1 false, i1 %flag)
; CHECK: phi i1 [ true, %then ], [ %small, %else ]
define i1 @conditions(i32 %x, i1 %flag) {
entry:
  %small = icmp ult i32 %x, 9
  %both = select i1 %small, i1 %flag, i1 false
  br i1 %both, label %then, label %else
then:
  %again = icmp ugt i32 9, %x
  call void @use(i1 %again, i1 %flag)
  br label %join
else:
  call void @use(i1 %both, i1 %flag)
  br label %join
join:
  %merged = phi i1 [ %flag, %then ], [ %small, %else ]
  ret i1 %merged
}
declare void @use(...)

; RUN: looppm opt -passes='loop-distribute' -verify-each -pass-remarks -pass-remarks-missed %s 2>&1 | FileCheck %s
; An assumption is not worth a loop.
; CHECK:      it has nothing to separate
define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 1, ptr %a.i
  %small = icmp ult i64 %i, 99
  call void @llvm.assume(i1 %small)
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %loop, label %exit
exit:
  ret void
}
declare void @llvm.assume(i1)

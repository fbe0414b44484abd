; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; A memset or a memcpy would fill the cache that these accesses bypass.
; CHECK-NOT: call void @llvm.mem
; CHECK: store i32 0, ptr %p, align 4, !nontemporal
; CHECK: load i32, ptr %from, align 4, !nontemporal
; CHECK: store i32 %value, ptr %to
define void @f(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %p, align 4, !nontemporal !0
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %to = getelementptr inbounds i32, ptr %c, i64 %i
  %value = load i32, ptr %from, align 4, !nontemporal !0
  store i32 %value, ptr %to, align 4
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
!0 = !{i32 1}

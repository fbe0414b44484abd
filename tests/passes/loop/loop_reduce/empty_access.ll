; RUN: looppm opt -passes='loop(loop-reduce)' %s | FileCheck %s
; A load of no bytes does not keep its address within an object, so the address may come full
; circle.
; CHECK:       %reduced = phi ptr
; CHECK:       icmp ult i64 %next, %n
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul i64 %i, 3
  %p = getelementptr i32, ptr %a, i64 %j
  %v = load {}, ptr %p
  call void @use({} %v)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use({}) memory(inaccessiblemem: write) nosync nounwind willreturn

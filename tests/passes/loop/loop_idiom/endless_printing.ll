; RUN: looppm opt -passes='loop(loop-idiom)' %s | FileCheck %s
; The inner loop makes progress by printing, perhaps forever, so the later stores may never happen.
; CHECK-NOT: memset
; CHECK:     store i8 0
define void @endless_printing(ptr %p) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %byte = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 0, ptr %byte
  br label %talk
talk:
  %again = call i1 @print()
  br i1 %again, label %talk, label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i1 @print() nounwind willreturn nosync memory(inaccessiblemem: readwrite)

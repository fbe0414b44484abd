; RUN: looppm opt -passes='loop(licm)' %s | FileCheck %s
; The byte is part of the word, so neither can live in a register.
; CHECK:      {{^}}loop:
; CHECK:      load i32
; CHECK:      store i32
; CHECK:      store i8
; CHECK:      {{^}}exit:
define void @promote_overlapping(ptr %p, i32 %n) {
entry:
  %byte = getelementptr i8, ptr %p, i64 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %p
  %new = add i32 %old, %i
  store i32 %new, ptr %p
  store i8 1, ptr %byte
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

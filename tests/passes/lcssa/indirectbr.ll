; RUN: looppm opt -passes='loop-simplify,lcssa,verify<lcssa>' %s | FileCheck %s
; No exit of an indirect branch can be dedicated, so one exit's phi also reads the other's.
; CHECK:      {{^}}first:
; CHECK-NEXT: [[FIRST:%[a-z.0-9]+]] = phi i32 [ %value, %loop ]
; CHECK:      {{^}}second:
; CHECK-NEXT: [[SECOND:%[a-z.0-9]+]] = phi i32 [ %value, %loop ], [ [[FIRST]], %first ]
; CHECK-NEXT: ret i32 [[SECOND]]
define i32 @computed_goto(ptr %target) {
entry:
  br label %loop
loop:
  %value = call i32 @next()
  indirectbr ptr %target, [label %loop, label %first, label %second]
first:
  br label %second
second:
  ret i32 %value
}

declare i32 @next()

; RUN: looppm opt -passes='default' -S %s | FileCheck %s
; The token ties the call to the iteration that leaves, so the loop decides which threads it counts.
; CHECK:      {{^}}loop:
; CHECK:      %heart = call token
; CHECK:      br i1 %done, label %break, label %loop
; CHECK:      call i32 @count() [ "convergencectrl"(token %heart) ]
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare i32 @count() convergent nounwind willreturn memory(none)
define i32 @heart(i32 %lane) convergent mustprogress {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %done = icmp eq i32 %i, %lane
  br i1 %done, label %break, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
break:
  %n = call i32 @count() [ "convergencectrl"(token %heart) ]
  ret i32 %n
}

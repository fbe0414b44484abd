; RUN: looppm opt -passes='print<da>' -disable-output %s 2>&1 | FileCheck %s
; Each element is read two iterations after it is written. The call may touch anything.
; CHECK:      Nest %loop in @carried:
; CHECK-NEXT:   the flow dependence [2] from the store to %a in %loop to the load of %a in %loop
; CHECK-NEXT:     source:      store i32 %old, ptr %ahead
; CHECK-NEXT:     destination: %old = load i32, ptr %here
; CHECK-NEXT: Nest %calls in @carried:
; CHECK:        the unknown output dependence [<] from the call in %calls to the call in %calls
define void @carried(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr inbounds i32, ptr %a, i64 %i
  %ahead = getelementptr inbounds i32, ptr %here, i64 2
  %old = load i32, ptr %here
  store i32 %old, ptr %ahead
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %calls
calls:
  %again = call i1 @unknown()
  br i1 %again, label %calls, label %exit
exit:
  ret void
}

declare i1 @unknown()

; RUN: looppm opt -passes='lcssa,verify<lcssa>' %s | FileCheck %s
; The exit phi has an entry for each edge of the switch. The use inside the loop stays direct.
; CHECK:      switch i32 %value,
; CHECK:      {{^}}exit:
; CHECK-NEXT: %value.lcssa = phi i32 [ %value, %loop ], [ %value, %loop ]{{$}}
; CHECK-NEXT: ret i32 %value.lcssa
define i32 @two_ways_out() {
entry:
  br label %loop
loop:
  %value = call i32 @next()
  switch i32 %value, label %loop [ i32 7, label %exit  i32 9, label %exit ]
exit:
  ret i32 %value
}

declare i32 @next()

; RUN: looppm opt -passes='print<loops>' -disable-output %s 2>&1 | FileCheck %s --strict-whitespace
; Top-level loops are listed last first, and their children in program order, as opt lists them.
; CHECK:      {{^}}Loop info for function 'nests':{{$}}
; CHECK-NEXT: {{^}}Loop at depth 1 containing: %0<header><latch><exiting>{{$}}
; CHECK-NEXT: {{^}}Loop at depth 1 containing: %outer<header><exiting>,%a,%"b b",%latch<latch>{{$}}
; CHECK-NEXT: {{^}}    Loop at depth 2 containing: %a<header><latch><exiting>{{$}}
; CHECK-NEXT: {{^}}    Loop at depth 2 containing: %"b b"<header><latch><exiting>{{$}}
; CHECK-NEXT: {{^}}Loop info for function 'straight':{{$}}
; CHECK-NOT:  Loop
define void @nests(i1 %c) {
entry:
  br label %outer
latch:
  br label %outer
outer:
  br i1 %c, label %a, label %0
a:
  br i1 %c, label %a, label %"b b"
"b b":
  br i1 %c, label %"b b", label %latch
0:
  br i1 %c, label %0, label %exit
exit:
  ret void
}

define void @straight() noinline optnone {
  ret void
}

declare void @declared()

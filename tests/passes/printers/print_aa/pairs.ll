; RUN: looppm opt -passes='print<aa>' -disable-output %s 2>&1 | FileCheck %s
; Each pair of locations is printed once, and then what each call may do to each.
; CHECK:      Alias results for function 'pairs':
; CHECK-NEXT: MustAlias: %p (4 bytes), %p (1 bytes)
; CHECK-NEXT: NoAlias: %p (4 bytes), %slot (4 bytes)
; CHECK-NEXT: NoAlias: %p (1 bytes), %slot (4 bytes)
; CHECK-NEXT: Ref: %p (4 bytes), call void @peek()
; CHECK-NEXT: Ref: %p (1 bytes), call void @peek()
; CHECK-NEXT: NoModRef: %slot (4 bytes), call void @peek()
define void @pairs(ptr %p) {
  %slot = alloca i32
  store i32 0, ptr %p
  store i8 0, ptr %p
  store i32 0, ptr %slot
  call void @peek()
  ret void
}

declare void @peek() memory(read)

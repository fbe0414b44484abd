; RUN: looppm opt -passes=dce %s | FileCheck %s
; Removing an unused instruction frees its operands. An unused load or division may go too,
; but not a volatile load or a call that may do anything.
; CHECK:      entry:
; CHECK-NEXT: load volatile
; CHECK-NEXT: call i32 @unknown
; CHECK-NEXT: ret void
declare i32 @unknown()

define void @chain(i32 %x, ptr %p) {
entry:
  %loaded = load i32, ptr %p
  %quotient = udiv i32 %x, %loaded
  %unused = add i32 %quotient, %quotient
  %device = load volatile i32, ptr %p
  %called = call i32 @unknown()
  ret void
}

; RUN: looppm opt -passes=mem2reg %s | FileCheck %s
; A slot stays unless every use of it is a plain load or store of its own type. Atomic is plain
; enough, since no other thread knows the address.
; CHECK:      entry:
; CHECK-NEXT: %passed = alloca
; CHECK-NEXT: %published = alloca
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %punned = alloca
; CHECK-NEXT: %indexed = alloca
; CHECK-NEXT: call void @use(ptr %passed)
; CHECK:      {{^}}later:
; CHECK-NEXT: %late = alloca
; CHECK-NEXT: store i32 5, ptr %late
; CHECK-NEXT: ret i32 6
define i32 @slots(ptr %out) {
entry:
  %passed = alloca i32
  %published = alloca ptr
  %volatile = alloca i32
  %punned = alloca i32
  %indexed = alloca i32
  %atomic = alloca i32
  call void @use(ptr %passed)
  store ptr %published, ptr %out
  store volatile i32 1, ptr %volatile
  store float 2.0, ptr %punned
  %start = getelementptr i32, ptr %indexed, i32 0
  store i32 3, ptr %start
  store atomic i32 6, ptr %atomic seq_cst, align 4
  br label %later
later:
  %late = alloca i32
  store i32 5, ptr %late
  %value = load atomic i32, ptr %atomic seq_cst, align 4
  ret i32 %value
}

declare void @use(ptr)

; RUN: looppm opt -S -passes='instcombine' %s | FileCheck %s
target datalayout = "e-i64:64-n32:64"

; The size of a vector is the number that its end was computed from.
; CHECK-LABEL: @size
; CHECK-NEXT:  ret i64 %n
define i64 @size(ptr %begin, i64 %n) {
  %end = getelementptr inbounds i32, ptr %begin, i64 %n
  %last = ptrtoint ptr %end to i64
  %first = ptrtoint ptr %begin to i64
  %bytes = sub i64 %last, %first
  %size = sdiv exact i64 %bytes, 4
  ret i64 %size
}

; Without `inbounds`, a step may wrap around to where it started.
; CHECK-LABEL: @order
; CHECK:       %before = icmp sgt i64 %n, 0
; CHECK:       %empty = icmp eq ptr %p, %anywhere
define void @order(ptr %p, i64 %n) {
  %end = getelementptr inbounds i32, ptr %p, i64 %n
  %before = icmp ult ptr %p, %end
  %anywhere = getelementptr i32, ptr %p, i64 %n
  %empty = icmp eq ptr %p, %anywhere
  call void (...) @use(i1 %before, i1 %empty)
  ret void
}

; Steps join if one is constant, and promise what both did. A row stays apart, to be hoisted.
; CHECK-LABEL: @steps
; CHECK-NEXT:  %b = getelementptr i8, ptr %p, i64 6
; CHECK-NEXT:  %field = getelementptr inbounds { i32, i32 }, ptr %p, i64 %i, i32 1
; CHECK-NEXT:  %row = getelementptr inbounds [8 x i32], ptr %p, i64 %i
; CHECK-NEXT:  %cell = getelementptr inbounds [8 x i32], ptr %row, i64 0, i64 %j
define void @steps(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 2
  %b = getelementptr i16, ptr %a, i64 -1
  %pair = getelementptr inbounds { i32, i32 }, ptr %p, i64 %i
  %field = getelementptr inbounds nuw { i32, i32 }, ptr %pair, i32 0, i32 1
  %row = getelementptr inbounds [8 x i32], ptr %p, i64 %i
  %cell = getelementptr inbounds [8 x i32], ptr %row, i64 0, i64 %j
  call void (...) @use(ptr %b, ptr %field, ptr %cell)
  ret void
}

; CHECK-LABEL: @advance
; CHECK-NEXT:  %same = getelementptr inbounds i8, ptr %p, i64 %bytes
; CHECK-NEXT:  %halves = ashr exact i64 %bytes, 2
; CHECK-NEXT:  %half = getelementptr inbounds i16, ptr %p, i64 %halves
define void @advance(ptr %p, i64 %bytes) {
  %words = ashr exact i64 %bytes, 2
  %same = getelementptr inbounds i32, ptr %p, i64 %words
  %halves = ashr exact i64 %bytes, 2
  %half = getelementptr inbounds i16, ptr %p, i64 %halves
  call void (...) @use(ptr %same, ptr %half)
  ret void
}

declare void @use(...)

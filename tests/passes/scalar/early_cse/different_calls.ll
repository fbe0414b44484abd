; RUN: looppm opt -S -passes='early-cse' %s | FileCheck %s
; Calls differ if they pass their arguments differently, and convergent ones are never the same.
; CHECK: call void @use(i32 %signed, i32 %unsigned, i32 %vote, i32 %second_vote)
define void @calls(i8 %x) convergent {
  %signed = call i32 @pure(i8 signext %x)
  %unsigned = call i32 @pure(i8 zeroext %x)
  %vote = call i32 @ballot(i8 %x)
  %second_vote = call i32 @ballot(i8 %x)
  call void @use(i32 %signed, i32 %unsigned, i32 %vote, i32 %second_vote)
  ret void
}
declare i32 @pure(i8) memory(none)
declare i32 @ballot(i8) convergent memory(none)
declare void @use(...)

; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; The invoke's block dominates the phi, but its result does not exist after unwinding.
; CHECK: %result = phi
define i32 @invoke_result() personality ptr @may_throw {
entry:
  %value = invoke i32 @may_throw() to label %join unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %join
join:
  %result = phi i32 [ %value, %entry ], [ poison, %pad ]
  ret i32 %result
}
declare i32 @may_throw()

; RUN: looppm opt -passes=always-inline %s | FileCheck %s
; The exceptions of both copies meet in one block, each with the state of its own call.
; CHECK-LABEL: define void @caller(
; CHECK:       {{^}}pad.body:
; CHECK-NEXT:    %state.body = phi i32 [ %state, %pad ], [ 2, %{{[^ ]+}} ], [ 1, %{{[^ ]+}} ]
; CHECK-NEXT:    %caught.body = phi
; CHECK-NEXT:    call void @use(i32 %state.body)
declare i32 @personality(...)
declare void @use(i32)
define internal void @callee() alwaysinline personality ptr @personality {
  invoke void @use(i32 0) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %thrown = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %thrown
}
define void @caller() personality ptr @personality {
first:
  invoke void @callee() to label %second unwind label %pad
second:
  invoke void @callee() to label %done unwind label %pad
done:
  ret void
pad:
  %state = phi i32 [1, %first], [2, %second]
  %caught = landingpad {ptr, i32} cleanup
  call void @use(i32 %state)
  resume {ptr, i32} %caught
}

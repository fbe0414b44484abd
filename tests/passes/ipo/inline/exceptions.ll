; RUN: looppm opt -passes='cgscc(inline)' %s | FileCheck %s
; What left the callee now reaches the caller's handler, with the values that the invoke gave it.
; CHECK-LABEL: define i32 @caller()
; CHECK:         call void @quiet()
; CHECK-NEXT:    invoke void @throws()
; CHECK-NEXT:      unwind label %handler
; CHECK:         invoke void @throws()
; CHECK-NEXT:      unwind label %cleanup.i
; CHECK:       {{^}}cleanup.i:
; CHECK-NEXT:    landingpad
; CHECK-NEXT:      cleanup
; CHECK-NEXT:      catch ptr @type
; CHECK-NEXT:    br label %handler.body
; CHECK:       {{^}}handler.body:
; CHECK-NEXT:    %code.body = phi i32 [ %code, %handler ], [ 7, %cleanup.i ]
; CHECK:         ret i32 %code.body
; CHECK-LABEL: define void @plain() personality ptr @personality
; CHECK:         resume
@type = external constant ptr
declare void @throws()
declare void @quiet() nounwind
declare i32 @personality(...)
define internal void @callee() personality ptr @personality {
  call void @quiet()
  tail call void @throws()
  invoke void @throws() to label %done unwind label %cleanup
cleanup:
  %exception = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %exception
done:
  ret void
}
define i32 @caller() personality ptr @personality {
entry:
  invoke void @callee() to label %done unwind label %handler
handler:
  %code = phi i32 [7, %entry]
  %exception = landingpad {ptr, i32} catch ptr @type
  ret i32 %code
done:
  ret i32 0
}
define void @plain() {
  call void @callee()
  ret void
}

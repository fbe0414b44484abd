@type = external constant ptr

declare i32 @work()

declare i32 @__gxx_personality_v0(...)

declare i32 @__CxxFrameHandler3(...)

define i32 @itanium() personality ptr @__gxx_personality_v0 {
entry:
  %result = invoke i32 @work() [ "deopt"(i32 1) ]
          to label %done unwind label %pad

done:                                             ; preds = %entry
  ret i32 %result

pad:                                              ; preds = %entry
  %exception = landingpad { ptr, i32 }
          cleanup
          catch ptr @type
          filter [1 x ptr] [ptr @type]
  resume { ptr, i32 } %exception
}

define void @windows(ptr %object) personality ptr @__CxxFrameHandler3 {
entry:
  %0 = invoke i32 @work()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %catch = catchpad within %switch [ptr null, i32 64, ptr %object]
  %1 = call i32 @work() [ "funclet"(token %catch) ]
  catchret from %catch to label %done

cleanup:                                          ; preds = %dispatch
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller

done:                                             ; preds = %entry, %handler
  ret void
}

; RUN: looppm opt -passes=loop-simplify %s | FileCheck %s
; The loop gains a preheader, one back edge and an exit of its own. Each merges what it carries.
; CHECK:      {{^}}loop.preheader:
; CHECK-NEXT: [[START:%[a-z.0-9]+]] = phi i32 [ 0, %entry ], [ 1, %side ]
; CHECK:      {{^}}loop:
; CHECK-NEXT: %i = phi i32 [ [[START]], %loop.preheader ], [ {{%.*}}, %loop.backedge ]
; CHECK:      {{^}}loop.backedge:
; CHECK-NEXT: phi i32 [ %one, %loop ], [ %two, %more ]
; CHECK:      {{^}}exit.loopexit:
; CHECK-NEXT: br label %exit
; CHECK:      {{^}}exit:
; CHECK-NEXT: %result = phi i32 [ -1, %side ], [ %two, %exit.loopexit ]
define i32 @rough(i1 %a, i1 %b) {
entry:
  br i1 %a, label %loop, label %side
side:
  br i1 %b, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %side ], [ %one, %loop ], [ %two, %more ]
  %one = add i32 %i, 1
  br i1 %a, label %loop, label %more
more:
  %two = add i32 %i, 2
  br i1 %b, label %loop, label %exit
exit:
  %result = phi i32 [ -1, %side ], [ %two, %more ]
  ret i32 %result
}

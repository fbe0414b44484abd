; RUN: looppm opt -passes='lcssa,verify<lcssa>' %s | FileCheck %s
; A value passes one phi for each exit it takes, whether that leaves one loop or two.
; CHECK:      br i1 %a, label %both, label %inner.latch
; CHECK:      {{^}}outer.latch:
; CHECK-NEXT: [[INNER:%[a-z.0-9]+]] = phi i32 [ %value, %inner.latch ]
; CHECK:      {{^}}both:
; CHECK-NEXT: [[BOTH:%[a-z.0-9]+]] = phi i32 [ %value, %inner ]
; CHECK:      {{^}}done:
; CHECK-NEXT: [[DONE:%[a-z.0-9]+]] = phi i32 [ [[INNER]], %outer.latch ]
; CHECK:      {{^}}join:
; CHECK-NEXT: [[JOIN:%[a-z.0-9]+]] = phi i32 [ [[BOTH]], %both ], [ [[DONE]], %done ]
; CHECK-NEXT: ret i32 [[JOIN]]
define i32 @break_out(i1 %a, i1 %b, i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %value = call i32 @next()
  br i1 %a, label %both, label %inner.latch
inner.latch:
  br i1 %b, label %inner, label %outer.latch
outer.latch:
  br i1 %c, label %outer, label %done
both:
  br label %join
done:
  br label %join
join:
  ret i32 %value
}

declare i32 @next()

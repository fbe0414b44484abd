; do {                              // outer
;   sum += *scale * i;
;   if (0)                          // logging is turned off
;     for (j...) log[j] = sum;      // inner
; } while (++i < n);
define i32 @total(ptr %scale, ptr %log, i32 %n) {
entry:
  br label %outer

outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %latch ]
  %factor = load i32, ptr %scale
  %term = mul i32 %factor, %i
  %sum.next = add i32 %sum, %term
  br i1 false, label %debug, label %latch

debug:
  br label %inner

inner:
  %j = phi i32 [ 0, %debug ], [ %j.next, %inner ]
  %slot = getelementptr i32, ptr %log, i32 %j
  store i32 %sum.next, ptr %slot
  %j.next = add i32 %j, 1
  %j.more = icmp slt i32 %j.next, %n
  br i1 %j.more, label %inner, label %logged

logged:
  br label %latch

latch:
  %i.next = add i32 %i, 1
  %i.more = icmp slt i32 %i.next, %n
  br i1 %i.more, label %outer, label %exit

exit:
  %result = phi i32 [ %sum.next, %latch ]
  ret i32 %result
}

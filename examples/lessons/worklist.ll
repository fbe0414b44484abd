; do {                                               // outer
;   for (j...) {}                                    // idle
;   flag = choose();
;   for (k...) if (flag) left(); else right();       // choice
; } while (again());
define void @work(i32 %n) {
entry:
  br label %outer

outer:
  br label %idle

idle:
  %j = phi i32 [ 0, %outer ], [ %j.next, %idle ]
  %j.next = add nsw i32 %j, 1
  %j.more = icmp slt i32 %j.next, %n
  br i1 %j.more, label %idle, label %between

between:
  %flag = call noundef i1 @choose()
  br label %choice

choice:
  %k = phi i32 [ 0, %between ], [ %k.next, %join ]
  br i1 %flag, label %then, label %else

then:
  call void @left()
  br label %join

else:
  call void @right()
  br label %join

join:
  %k.next = add nsw i32 %k, 1
  %k.more = icmp slt i32 %k.next, %n
  br i1 %k.more, label %choice, label %latch

latch:
  %more = call i1 @again()
  br i1 %more, label %outer, label %exit

exit:
  ret void
}

declare void @left()
declare void @right()
declare i1 @choose()
declare i1 @again()

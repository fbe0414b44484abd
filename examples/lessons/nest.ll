; for (i...) {                          // outer
;   for (j...) out[j] = n*n + i*n + j;  // first
;   for (k...) out[k] = k;              // second
; }
; for (l...) out[l] = l;                // last
define void @fill(ptr %out, i32 %n) {
entry:
  br label %outer

outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %first

first:
  %j = phi i32 [ 0, %outer ], [ %j.next, %first ]
  %square = mul i32 %n, %n
  %row = mul i32 %i, %n
  %base = add i32 %square, %row
  %value = add i32 %base, %j
  %j.slot = getelementptr i32, ptr %out, i32 %j
  store i32 %value, ptr %j.slot
  %j.next = add i32 %j, 1
  %j.more = icmp slt i32 %j.next, %n
  br i1 %j.more, label %first, label %between

between:
  br label %second

second:
  %k = phi i32 [ 0, %between ], [ %k.next, %second ]
  %k.slot = getelementptr i32, ptr %out, i32 %k
  store i32 %k, ptr %k.slot
  %k.next = add i32 %k, 1
  %k.more = icmp slt i32 %k.next, %n
  br i1 %k.more, label %second, label %latch

latch:
  %i.next = add i32 %i, 1
  %i.more = icmp slt i32 %i.next, %n
  br i1 %i.more, label %outer, label %after

after:
  br label %last

last:
  %l = phi i32 [ 0, %after ], [ %l.next, %last ]
  %l.slot = getelementptr i32, ptr %out, i32 %l
  store i32 %l, ptr %l.slot
  %l.next = add i32 %l, 1
  %l.more = icmp slt i32 %l.next, %n
  br i1 %l.more, label %last, label %exit

exit:
  ret void
}

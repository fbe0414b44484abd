; for (i = 0; i < n; i++)
;   sum += i * (total / parts);
define i32 @shares(i32 %n, i32 %total, i32 %parts) {
entry:
  br label %test

test:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit

body:
  %share = sdiv i32 %total, %parts
  %term = mul i32 %i, %share
  %sum.next = add i32 %sum, %term
  %i.next = add i32 %i, 1
  br label %test

exit:
  %result = phi i32 [ %sum, %test ]
  ret i32 %result
}

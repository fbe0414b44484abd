; int report(void) { return total() + 1; }
; int total(void) {
;   int sum = 0, i = 0;
;   do sum += price(i); while (++i != 4);
;   return sum;
; }
; int price(int i) { return (i * i + 7) * 3 - (i >> 1); }

define i32 @report() {
entry:
  %total = call i32 @total()
  %result = add i32 %total, 1
  ret i32 %result
}

define i32 @total() {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %price = call i32 @price(i32 %i)
  %sum.next = add i32 %sum, %price
  %i.next = add i32 %i, 1
  %more = icmp ne i32 %i.next, 4
  br i1 %more, label %loop, label %exit

exit:
  ret i32 %sum.next
}

define i32 @price(i32 %i) {
entry:
  %square = mul i32 %i, %i
  %base = add i32 %square, 7
  %gross = mul i32 %base, 3
  %rebate = ashr i32 %i, 1
  %net = sub i32 %gross, %rebate
  ret i32 %net
}

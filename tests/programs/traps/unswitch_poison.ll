; Traps: unswitching, without a freeze, on a poison condition the loop never branches on (shows once the result is optimized again).
@fmt = private constant [10 x i8] c"%d %d %d\0A\00"
@sink = global i32 0
declare i32 @printf(ptr, ...)

define internal i32 @never_tested(i32 %x, i32 %from) {
entry:
  %sum = add nsw i32 %x, 1
  %cond = icmp sgt i32 %sum, 10
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %latch ]
  %late = icmp sge i32 %i, %from
  br i1 %late, label %test, label %latch
test:
  br i1 %cond, label %yes, label %latch
yes:
  store volatile i32 %i, ptr @sink
  br label %latch
latch:
  %w = phi i32 [ 1, %loop ], [ 10, %test ], [ 100, %yes ]
  %s.next = add i32 %s, %w
  %i.next = add i32 %i, 1
  %go = icmp slt i32 %i.next, 40
  br i1 %go, label %loop, label %out
out:
  ret i32 %s.next
}

define internal i32 @behind_select(i32 %amount, i32 %from) {
entry:
  %bit = shl i32 1, %amount
  %cond = icmp ugt i32 %bit, 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %late = icmp sge i32 %i, %from
  %both = select i1 %late, i1 %cond, i1 false
  br i1 %both, label %out, label %latch
latch:
  store volatile i32 %i, ptr @sink
  %i.next = add i32 %i, 1
  %go = icmp slt i32 %i.next, 40
  br i1 %go, label %loop, label %out
out:
  %r = phi i32 [ %i, %loop ], [ -7, %latch ]
  ret i32 %r
}

; Called once, with literal poison, so a branch on it before the loop is seen to be unreachable.
define internal i32 @handed_poison(i1 %cond) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %seen = load volatile i32, ptr @sink
  %never = icmp slt i32 %seen, 0
  br i1 %never, label %test, label %latch
test:
  br i1 %cond, label %yes, label %latch
yes:
  store volatile i32 %i, ptr @sink
  br label %latch
latch:
  %i.next = add i32 %i, 3
  %go = icmp slt i32 %i.next, 200
  br i1 %go, label %loop, label %out
out:
  ret i32 %i.next
}

define i32 @main() {
  %a = call i32 @never_tested(i32 2147483647, i32 99)
  %b = call i32 @never_tested(i32 3, i32 30)
  %c = call i32 @never_tested(i32 30, i32 30)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %a, i32 %b, i32 %c)
  %d = call i32 @behind_select(i32 77, i32 99)
  %e = call i32 @behind_select(i32 1, i32 6)
  %f = call i32 @behind_select(i32 5, i32 6)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %d, i32 %e, i32 %f)
  %g = call i32 @handed_poison(i1 poison)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %g, i32 0, i32 0)
  ret i32 0
}

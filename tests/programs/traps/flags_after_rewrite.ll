; Traps: keeping nsw, nuw or exact on an instruction that gains a new user or new operands (shows once the result is optimized again).
@fmt = private constant [13 x i8] c"%d %d %d %d\0A\00"
@sink = global i32 0
declare i32 @printf(ptr, ...)

; The flagged twin is poison for the argument used, but only the plain one is read then.
define i32 @twins(i32 %x, i1 %use.flagged) noinline {
  %flagged = add nsw i32 %x, 1
  %plain = add i32 %x, 1
  %grew = icmp sgt i32 %plain, %x
  %wide = zext i1 %grew to i32
  %r = select i1 %use.flagged, i32 %flagged, i32 %wide
  ret i32 %r
}

define i32 @exact_twins(i32 %x, i1 %use.flagged) noinline {
  %flagged = lshr exact i32 %x, 2
  %plain = lshr i32 %x, 2
  %back = shl i32 %plain, 2
  %r = select i1 %use.flagged, i32 %flagged, i32 %back
  ret i32 %r
}

; The last increment overflows and is never used, so the exit test cannot move to it as it stands.
define i32 @last_increment(i8 %from) noinline {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %i.next, %loop ]
  %n = phi i32 [ 0, %entry ], [ %n.next, %loop ]
  store volatile i8 %i, ptr @sink
  %n.next = add i32 %n, 1
  %i.next = add nuw i8 %i, 1
  %go = icmp ult i8 %i, -1
  br i1 %go, label %loop, label %out
out:
  ret i32 %n.next
}

; (i + a) + b never overflows here, but the invariant part a + b does.
define i32 @regrouped(i32 %a, i32 %b) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ -2000000000, %entry ], [ %i.next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %s.next, %loop ]
  %t = add nsw i32 %i, %a
  %u = add nsw i32 %t, %b
  %w = sext i32 %u to i64
  %s.next = add i64 %s, %w
  %i.next = add nsw i32 %i, 1
  %go = icmp slt i32 %i.next, -1999999995
  br i1 %go, label %loop, label %out
out:
  %q = sdiv i64 %s.next, 1000
  %r = trunc i64 %q to i32
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @twins(i32 2147483647, i1 false)
  %b = call i32 @exact_twins(i32 23, i1 false)
  %c = call i32 @last_increment(i8 -6)
  %d = call i32 @regrouped(i32 1500000000, i32 1400000000)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %a, i32 %b, i32 %c, i32 %d)
  ret i32 0
}

; Loops on which passes often go wrong. The comment before each says why.
; Empty lines divide this file: each function is tested alone, with the declarations.

declare void @print(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
declare void @may_exit(i32)
declare i32 @may_hang(i32) memory(none) nounwind

; The ordinary case: for (i = 0; i < n; i++) a[i] = b[i] * (k + 1). The arrays may overlap.
define void @scale(ptr %a, ptr %b, i32 noundef %n, i32 noundef %k) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %from = getelementptr inbounds i32, ptr %b, i32 %i
  %to = getelementptr inbounds i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %factor = add i32 %k, 1
  %y = mul i32 %x, %factor
  store i32 %y, ptr %to
  %i.next = add nsw i32 %i, 1
  br label %loop
exit:
  ret void
}

; The variable wraps around on its way from 250 to 4.
define i8 @wraps() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 250, %entry ], [ %i.next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i8 %sum, %i
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %sum.next
}

; The variable starts below zero, where signed division is neither unsigned division nor a shift.
define i32 @halves() {
entry:
  br label %loop
loop:
  %i = phi i32 [ -3, %entry ], [ %i.next, %loop ]
  %half = sdiv i32 %i, 2
  %rest = srem i32 %i, 4
  call void @print(i32 %half)
  call void @print(i32 %rest)
  %quarter = udiv i32 %i, 4
  call void @print(i32 %quarter)
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %i
}

; The body runs 256 times if n is 0, which is more than the type can count.
define i32 @full_circle(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %trips = phi i32 [ 0, %entry ], [ %trips.next, %loop ]
  %trips.next = add i32 %trips, 1
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %trips.next
}

; It does nothing, but if n is odd it never ends.
define void @may_spin(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 2
  %more = icmp ne i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The first iteration is special, and there may be none.
define void @separates(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %first = icmp eq i32 %i, 0
  %sign = select i1 %first, i32 91, i32 44
  call void @print(i32 %sign)
  %i.next = add nsw i32 %i, 1
  br label %loop
exit:
  ret void
}

; A second variable comes back to its start, in the third iteration.
define void @starts_again() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %phase = phi i8 [ 0, %entry ], [ %phase.next, %loop ]
  %first = icmp eq i8 %phase, 0
  %x = zext i1 %first to i32
  call void @print(i32 %x)
  %phase.next = add i8 %phase, 128
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The header runs once more than the body, and prints. The loop may not be entered at all.
define i32 @prints_in_header(i32 noundef %n, i32 noundef %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %last = phi i32 [ -1, %entry ], [ %quotient, %body ]
  call void @print(i32 %i)
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %quotient = sdiv i32 100, %d
  %i.next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %last
}

; The division is in every iteration, but the call before it may end the program.
define i32 @divides_after_call(i32 noundef %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 3, %entry ], [ %i.next, %loop ]
  call void @may_exit(i32 %d)
  %quotient = udiv i32 100, %d
  %i.next = sub i32 %i, 1
  %more = icmp ugt i32 %i.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %quotient
}

; It has two exits, with different results, and may read no further than the match.
define i32 @find(ptr %a, i32 noundef %n, i32 noundef %wanted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %address = getelementptr inbounds i32, ptr %a, i32 %i
  %x = load i32, ptr %address
  %found = icmp eq i32 %x, %wanted
  br i1 %found, label %exit, label %latch
latch:
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %i, %loop ], [ -1, %latch ]
  ret i32 %result
}

; The flag may be poison where the loop never branches on it.
define void @tests_flag(i1 %flag, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  br i1 %flag, label %then, label %latch
then:
  call void @print(i32 %i)
  br label %latch
latch:
  %i.next = add nsw i32 %i, 1
  br label %loop
exit:
  ret void
}

; All phis of a block take their values at once.
define i32 @fibonacci(i32 noundef %n) {
entry:
  br label %loop
loop:
  %b = phi i32 [ 1, %entry ], [ %sum, %loop ]
  %a = phi i32 [ 0, %entry ], [ %b, %loop ]
  %left = phi i32 [ %n, %entry ], [ %left.next, %loop ]
  %sum = add i32 %a, %b
  %left.next = add nsw i32 %left, -1
  %more = icmp sgt i32 %left.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %a
}

; The induction variable is a pointer, and each element depends on the one before.
define void @prefix_sums(ptr %a) {
entry:
  %end = getelementptr inbounds i16, ptr %a, i64 6
  br label %loop
loop:
  %here = phi ptr [ %a, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i16, ptr %here, i64 1
  %x = load i16, ptr %here
  %y = load i16, ptr %next
  %sum = add i16 %x, %y
  store i16 %sum, ptr %next
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; What was stored before the loop is what the first iteration loads, but not the second.
define void @doubles(ptr %p) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %old = load i32, ptr %p
  %new = shl i32 %old, 1
  store i32 %new, ptr %p
  %more = icmp ult i32 %new, 20
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; There is no store, but the call may change what is loaded.
define void @loads_before_call(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %x = load i32, ptr %p
  call void @may_exit(i32 %x)
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A store of one byte changes the word that is read through another address.
define i32 @overwrites_a_part(ptr %p) {
entry:
  %byte = getelementptr inbounds i8, ptr %p, i64 1
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %word = load i32, ptr %p
  store i8 %i, ptr %byte
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %word
}

; The second loop reads one element ahead of what the first wrote, so they cannot be fused.
define void @reads_ahead(ptr noalias %a, ptr noalias %b, i32 noundef %n) {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %i.next, %first.body ]
  %first.more = icmp slt i32 %i, %n
  br i1 %first.more, label %first.body, label %between
first.body:
  %written = getelementptr inbounds i32, ptr %a, i32 %i
  store i32 %i, ptr %written
  %i.next = add nsw i32 %i, 1
  br label %first
between:
  br label %second
second:
  %j = phi i32 [ 0, %between ], [ %j.next, %second.body ]
  %second.more = icmp slt i32 %j, %n
  br i1 %second.more, label %second.body, label %exit
second.body:
  %ahead = add nsw i32 %j, 1
  %from = getelementptr inbounds i32, ptr %a, i32 %ahead
  %x = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %b, i32 %j
  store i32 %x, ptr %to
  %j.next = add nsw i32 %j, 1
  br label %second
exit:
  ret void
}

; a[i + 1][j] = a[i][j + 1] has the dependence (<, >), so the loops cannot change places.
define void @skewed(ptr noalias %a) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.done ]
  br label %columns
columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %below = add nsw i64 %i, 1
  %j.next = add nsw i64 %j, 1
  %from = getelementptr inbounds [8 x i32], ptr %a, i64 %i, i64 %j.next
  %to = getelementptr inbounds [8 x i32], ptr %a, i64 %below, i64 %j
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  %more.columns = icmp slt i64 %j.next, 5
  br i1 %more.columns, label %columns, label %row.done
row.done:
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 5
  br i1 %more.rows, label %rows, label %exit
exit:
  ret void
}

; The second call touches no memory and is certain to run, but it may not return: the first must
; have printed by then.
define i32 @prints_before_hanging(i32 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  call void @print(i32 %i)
  %result = call i32 @may_hang(i32 %x)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %result
}

; Nothing reads what it stores, but the store may never run, and the last iteration may skip it.
define void @stores_last_match(ptr %p, i32 noundef %k) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %matches = icmp slt i32 %i, %k
  br i1 %matches, label %keep, label %latch
keep:
  store i32 %i, ptr %p
  br label %latch
latch:
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

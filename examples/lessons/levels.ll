; One loop, and before it an instruction that dce removes.
define void @spin(i32 %n) {
entry:
  %unused = add i32 %n, 1
  br label %count

count:
  %i = phi i32 [ 0, %entry ], [ %i.next, %count ]
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %count, label %exit

exit:
  ret void
}

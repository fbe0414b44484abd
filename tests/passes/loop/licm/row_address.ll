; RUN: looppm opt -S -passes='loop-mssa(licm)' %s | FileCheck %s
; The row's address leaves the loop only if it is known to lie inside the object, since without
; `inbounds` dependence analysis could not read the subscript.
; CHECK:      %invariant.gep = getelementptr inbounds nuw i32, ptr %a, i64 %row
; CHECK:      {{^}}loop:
; CHECK:      %p = getelementptr inbounds nuw i32, ptr %invariant.gep, i64 %j
; CHECK:      %q = getelementptr inbounds i32, ptr %a, i64 %signed
target datalayout = "e"

define void @row(ptr %a, i64 %row, i64 %n) {
entry:
  br label %loop
loop:
  %j = phi i64 [ 0, %entry ], [ %next, %loop ]
  %unsigned = add nuw i64 %row, %j
  %p = getelementptr inbounds nuw i32, ptr %a, i64 %unsigned
  store i32 0, ptr %p
  %signed = add nsw i64 %row, %j
  %q = getelementptr inbounds i32, ptr %a, i64 %signed
  store i32 1, ptr %q
  %next = add nuw nsw i64 %j, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; RUN: looppm opt -passes=simplifycfg -S %s | FileCheck %s
; clang leaves a scope by a switch on a number that each way out has set. One way is not known.
; CHECK:      br i1 %a, label %zero, label %unknown
; CHECK:      switch i32 %low
define void @f(i1 %a, i32 %n) {
entry:
  br i1 %a, label %join, label %unknown
unknown:
  call void @work(i32 9)
  br label %join
join:
  %way = phi i32 [ 4, %entry ], [ %n, %unknown ]
  %low = and i32 %way, 3
  switch i32 %low, label %other [ i32 0, label %zero
                                  i32 1, label %one ]
zero:
  call void @work(i32 0)
  ret void
one:
  call void @work(i32 1)
  ret void
other:
  ret void
}

declare void @work(i32)

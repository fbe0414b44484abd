; RUN: looppm opt -passes='cgscc(inline)' %s | FileCheck %s
; A callee goes with its last call, unless something else needs it.
; CHECK-NOT: alone
; CHECK:     define internal void @in_table(
; CHECK:     define internal void @passed(
; CHECK:     define linkonce_odr void @partner(
; CHECK:     define void @visible(
; CHECK-NOT: alone
; CHECK:     define ptr @caller(
; CHECK-NEXT:  ret ptr @passed
$alone_in_comdat = comdat any
$shared = comdat any
@table = constant ptr @in_table
@shared = linkonce_odr global i32 0, comdat
define internal void @in_table() { ret void }
define internal void @passed() { ret void }
define linkonce_odr void @partner() comdat($shared) { ret void }
define void @visible() { ret void }
define internal void @alone() { ret void }
define linkonce_odr void @alone_in_comdat() comdat { ret void }
define ptr @caller() {
  call void @in_table()
  call void @passed()
  call void @partner()
  call void @visible()
  call void @alone()
  call void @alone_in_comdat()
  ret ptr @passed
}

; RUN: looppm opt -passes=globaldce %s | FileCheck %s
; Whatever is named "dead" goes, even in a cycle. Each other global is kept by one kind of use.
; CHECK-NOT: dead
; CHECK: @guard =
; CHECK-NEXT: @counted =
; CHECK-NEXT: @counter =
; CHECK-NOT: dead
; CHECK: @other_name =
; CHECK-NOT: dead
; CHECK: define internal void @used(
; CHECK: define internal void @aliased(
; CHECK: define internal ptr @resolver(
; CHECK: define linkonce_odr void @member(
; CHECK-NOT: dead
$member = comdat any
$dead_group = comdat any
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
@guard = linkonce_odr global i32 0, comdat($member)
@counted = internal global i32 0
@counter = global i32 0, section "counters", !associated !0
@dead_table = private constant ptr @dead_group
@alias = alias void (), ptr @aliased
@other_name = linkonce_odr alias void (), ptr @member
@dead_alias = internal alias void (), ptr @aliased
@chosen = ifunc void (), ptr @resolver
define internal void @used() { ret void }
define internal void @aliased() { ret void }
define internal ptr @resolver() { ret ptr @member }
define linkonce_odr void @member() comdat { ret void }
declare void @dead_declaration(ptr)
define linkonce_odr void @dead_group() comdat {
  call void @dead_declaration(ptr @dead_table)
  ret void
}
!0 = !{ptr @counted}

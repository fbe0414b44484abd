; RUN: looppm opt -S -passes='instsimplify' %s | FileCheck %s
; An object is not at null, unless it may be missing or null is an address like any other.
; CHECK: call void @use(i1 false, i1 true, i1 %missing, i1 %elsewhere)
; CHECK: ret i1 %in_kernel
@object = global i32 0
@optional = extern_weak global i32
@far = addrspace(1) global i32 0
define void @ordinary() {
  %slot = alloca i32
  %global = icmp eq ptr @object, null
  %local = icmp ne ptr null, %slot
  %missing = icmp eq ptr @optional, null
  %elsewhere = icmp eq ptr addrspace(1) @far, null
  call void @use(i1 %global, i1 %local, i1 %missing, i1 %elsewhere)
  ret void
}
define i1 @kernel() null_pointer_is_valid {
  %in_kernel = icmp eq ptr @object, null
  ret i1 %in_kernel
}
declare void @use(...)

source_filename = "caf\C3\A9.c"
target datalayout = "e-m:e-i64:64-n32:64"
target triple = "x86_64-unknown-linux-gnu"
module asm ".text"

%0 = type { i8 }
%"class.list<int>" = type <{ i32, ptr, [2 x %0] }>
%hidden = type opaque

$shared = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a;\\\00", align 1
@shared = linkonce_odr global i128 -1, section ".data.x", comdat, align 16, !note !0
@list = internal thread_local(initialexec) global %"class.list<int>" <{ i32 1, ptr @list, [2 x %0] [%0 { i8 1 }, %0 zeroinitializer] }>
@outside = external addrspace(1) global %hidden #0
@"odd \22name\22" = global { half, bfloat, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR3F80, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@inside = global ptr getelementptr inbounds inrange(-1, 2) (i8, ptr @0, i64 1)
@distance = global i64 sub (i64 ptrtoint (ptr @1 to i64), i64 ptrtoint (ptr @0 to i64))
@labels = constant [2 x ptr] [ptr blockaddress(@1, %7), ptr blockaddress(@1, %named)]
@special = global [2 x ptr] [ptr dso_local_equivalent @1, ptr no_cfi @1]
@other = alias i128, ptr @shared
@part = hidden alias i8, getelementptr (i8, ptr @shared, i64 4)
@chosen = ifunc void (), ptr @resolve

define internal void @1(ptr %0) section ".text.x" align 32 gc "shadow-stack" prefix i32 7 prologue i8 -112 !note !0 {
  %2 = load i8, ptr %0
  %3 = load i8, ptr %0
  %4 = load i8, ptr %0
  %5 = load i8, ptr %0
  %6 = load i8, ptr %0
  indirectbr ptr %0, [label %7, label %named]

7:                                                ; preds = %1
  ret void

named:                                            ; preds = %1
  ret void
}

@2 = global {} zeroinitializer

define ptr @resolve() {
  ret ptr null
}

declare !note !0 fastcc noalias ptr @takes(target("spirv.Image", void, 1), ptr byval(%0) align 4, i32 range(i32 0, 5))

attributes #0 = { "bss-section"="x" }

!named = !{!0}

!0 = !{ptr @shared, !"text; with } brackets", !{i32 1}, null}

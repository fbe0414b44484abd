%pair = type { i32, ptr }

declare i32 @printf(ptr, ...)

define i32 @integers(i32 %a, i32 noundef %0) {
  %2 = add nuw nsw i32 %a, %0
  %3 = udiv exact i32 %2, 4
  %4 = or disjoint i32 %3, -2147483648
  %5 = icmp samesign ult i32 %4, 7
  %6 = zext nneg i32 %4 to i64
  %7 = trunc nuw i64 %6 to i32
  %8 = select i1 %5, i32 %7, i32 undef
  %9 = freeze i32 %8
  %10 = tail call i32 @llvm.smax.i32(i32 %9, i32 0)
  ret i32 %10
}

define double @floats(float %x) {
entry:
  %a = fadd fast float %x, 1.500000e+00
  %b = fmul nnan nsz float %a, 0x3FB99999A0000000
  %c = fneg float %b
  %d = fcmp ninf uno float %c, 0x7FF8000000000000
  %e = call reassoc float @llvm.fabs.f32(float %c)
  %f = fpext float %e to double
  ret double %f
}

define <2 x i32> @members(<2 x i32> %v, { i8, [2 x i32] } %s, <vscale x 2 x i32> %w, ptr %p) {
entry:
  %a = extractvalue { i8, [2 x i32] } %s, 1, 0
  %b = insertvalue { i8, [2 x i32] } %s, i32 %a, 1, 1
  %c = extractelement <2 x i32> %v, i64 1
  %d = insertelement <2 x i32> poison, i32 %c, i32 0
  %e = shufflevector <2 x i32> %d, <2 x i32> %v, <3 x i32> <i32 0, i32 poison, i32 2>
  %f = add <vscale x 2 x i32> %w, splat (i32 1)
  %g = getelementptr %pair, ptr %p, <2 x i32> %v, <2 x i32> splat (i32 1)
  %h = icmp eq <2 x ptr> %g, zeroinitializer
  %i = select <2 x i1> %h, <2 x i32> %v, <2 x i32> splat (i32 3)
  ret <2 x i32> %i
}

define void @memory(ptr %p, i64 %n) {
entry:
  %slot = alloca %pair, align 8
  %array = alloca i8, i64 %n, align 16, addrspace(5)
  call void @llvm.lifetime.start.p0(ptr %slot)
  %field = getelementptr inbounds nuw %pair, ptr %slot, i32 0, i32 1
  store volatile ptr %p, ptr %field, align 8
  %plain = load i32, ptr %p, !range !0
  %seen = load atomic i32, ptr %p syncscope("agent") acquire, align 4
  store atomic i32 %seen, ptr %p release, align 4
  %old = atomicrmw volatile umax ptr %p, i32 1 monotonic, align 4
  %swapped = cmpxchg weak ptr %p, i32 %old, i32 2 acq_rel monotonic, align 4
  %worked = extractvalue { i32, i1 } %swapped, 1
  fence syncscope("singlethread") seq_cst
  %next = va_arg ptr %p, i32
  call void @llvm.memcpy.p0.p0.i64(ptr noundef align 8 %slot, ptr %p, i64 %n, i1 true)
  call void @llvm.assume(i1 %worked)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "cold"() ]
  %register = call i64 @llvm.read_register.i64(metadata !1)
  %printed = call i32 (ptr, ...) @printf(ptr nonnull %p, i32 signext %next) #0
  %cycles = call i32 asm sideeffect "rdtsc ; \22now\22", "={ax},~{dx}"() nounwind
  ret void
}

define void @forwards(ptr %p, ...) {
entry:
  musttail call void (ptr, ...) %p(ptr %p, ...)
  ret void
}

define i32 @control(i32 %x, ptr %target) {
entry:
  switch i32 %x, label %"a join" [
    i32 1, label %jump
    i32 2, label %"a join"
  ]

jump:                                             ; preds = %entry
  indirectbr ptr %target, [label %"a join", label %0]

0:                                                ; preds = %jump
  callbr void asm "", "!i"()
          to label %dead [label %"a join"]

"a join":                                         ; preds = %entry, %jump, %0, %"a join"
  %y = phi i32 [ 0, %entry ], [ 1, %jump ], [ 0, %entry ], [ %z, %"a join" ], [ 2, %0 ]
  %z = add i32 %y, 1
  br i1 false, label %"a join", label %exit, !llvm.loop !2

dead:                                             ; preds = %0
  unreachable

exit:                                             ; preds = %"a join"
  ret i32 %z
}

declare void @llvm.lifetime.start.p0(ptr captures(none))

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1 immarg)

declare void @llvm.assume(i1)

attributes #0 = { nounwind memory(read, argmem: readwrite) "probe"="yes" alignstack=16 }

!0 = !{i32 0, i32 9}
!1 = !{!"sp"}
!2 = distinct !{!2}

; ModuleID = 'blur.c'
source_filename = "blur.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@main.image = internal global [256 x i32] zeroinitializer, align 16
@main.blurred = internal global [256 x i32] zeroinitializer, align 16
@.str = private unnamed_addr constant [4 x i8] c"%d\0A\00", align 1

; Function Attrs: noinline nounwind uwtable
define dso_local void @blur(i32 noundef %width, i32 noundef %height, ptr noalias noundef %image, ptr noalias noundef %blurred) #0 {
entry:
  %width.addr = alloca i32, align 4
  %height.addr = alloca i32, align 4
  %image.addr = alloca ptr, align 8
  %blurred.addr = alloca ptr, align 8
  %y = alloca i32, align 4
  %x = alloca i32, align 4
  %sum = alloca i32, align 4
  %dy = alloca i32, align 4
  store i32 %width, ptr %width.addr, align 4
  store i32 %height, ptr %height.addr, align 4
  store ptr %image, ptr %image.addr, align 8
  store ptr %blurred, ptr %blurred.addr, align 8
  store i32 1, ptr %y, align 4
  br label %for.cond

for.cond:                                         ; preds = %for.inc17, %entry
  %0 = load i32, ptr %y, align 4
  %1 = load i32, ptr %height.addr, align 4
  %sub = sub nsw i32 %1, 1
  %cmp = icmp slt i32 %0, %sub
  br i1 %cmp, label %for.body, label %for.end19

for.body:                                         ; preds = %for.cond
  store i32 1, ptr %x, align 4
  br label %for.cond1

for.cond1:                                        ; preds = %for.inc14, %for.body
  %2 = load i32, ptr %x, align 4
  %3 = load i32, ptr %width.addr, align 4
  %sub2 = sub nsw i32 %3, 1
  %cmp3 = icmp slt i32 %2, %sub2
  br i1 %cmp3, label %for.body4, label %for.end16

for.body4:                                        ; preds = %for.cond1
  store i32 0, ptr %sum, align 4
  store i32 -1, ptr %dy, align 4
  br label %for.cond5

for.cond5:                                        ; preds = %for.inc, %for.body4
  %4 = load i32, ptr %dy, align 4
  %cmp6 = icmp sle i32 %4, 1
  br i1 %cmp6, label %for.body7, label %for.end

for.body7:                                        ; preds = %for.cond5
  %5 = load ptr, ptr %image.addr, align 8
  %6 = load i32, ptr %y, align 4
  %7 = load i32, ptr %dy, align 4
  %add = add nsw i32 %6, %7
  %8 = load i32, ptr %width.addr, align 4
  %mul = mul nsw i32 %add, %8
  %9 = load i32, ptr %x, align 4
  %add8 = add nsw i32 %mul, %9
  %idxprom = sext i32 %add8 to i64
  %arrayidx = getelementptr inbounds i32, ptr %5, i64 %idxprom
  %10 = load i32, ptr %arrayidx, align 4
  %11 = load i32, ptr %sum, align 4
  %add9 = add nsw i32 %11, %10
  store i32 %add9, ptr %sum, align 4
  br label %for.inc

for.inc:                                          ; preds = %for.body7
  %12 = load i32, ptr %dy, align 4
  %inc = add nsw i32 %12, 1
  store i32 %inc, ptr %dy, align 4
  br label %for.cond5, !llvm.loop !5

for.end:                                          ; preds = %for.cond5
  %13 = load i32, ptr %sum, align 4
  %div = sdiv i32 %13, 3
  %14 = load ptr, ptr %blurred.addr, align 8
  %15 = load i32, ptr %y, align 4
  %16 = load i32, ptr %width.addr, align 4
  %mul10 = mul nsw i32 %15, %16
  %17 = load i32, ptr %x, align 4
  %add11 = add nsw i32 %mul10, %17
  %idxprom12 = sext i32 %add11 to i64
  %arrayidx13 = getelementptr inbounds i32, ptr %14, i64 %idxprom12
  store i32 %div, ptr %arrayidx13, align 4
  br label %for.inc14

for.inc14:                                        ; preds = %for.end
  %18 = load i32, ptr %x, align 4
  %inc15 = add nsw i32 %18, 1
  store i32 %inc15, ptr %x, align 4
  br label %for.cond1, !llvm.loop !7

for.end16:                                        ; preds = %for.cond1
  br label %for.inc17

for.inc17:                                        ; preds = %for.end16
  %19 = load i32, ptr %y, align 4
  %inc18 = add nsw i32 %19, 1
  store i32 %inc18, ptr %y, align 4
  br label %for.cond, !llvm.loop !8

for.end19:                                        ; preds = %for.cond
  ret void
}

; Function Attrs: noinline nounwind uwtable
define dso_local i32 @main() #0 {
entry:
  %retval = alloca i32, align 4
  %i = alloca i32, align 4
  store i32 0, ptr %retval, align 4
  store i32 0, ptr %i, align 4
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %i, align 4
  %cmp = icmp slt i32 %0, 256
  br i1 %cmp, label %for.body, label %for.end

for.body:                                         ; preds = %for.cond
  %1 = load i32, ptr %i, align 4
  %mul = mul nsw i32 %1, 37
  %rem = srem i32 %mul, 256
  %2 = load i32, ptr %i, align 4
  %idxprom = sext i32 %2 to i64
  %arrayidx = getelementptr inbounds [256 x i32], ptr @main.image, i64 0, i64 %idxprom
  store i32 %rem, ptr %arrayidx, align 4
  br label %for.inc

for.inc:                                          ; preds = %for.body
  %3 = load i32, ptr %i, align 4
  %inc = add nsw i32 %3, 1
  store i32 %inc, ptr %i, align 4
  br label %for.cond, !llvm.loop !9

for.end:                                          ; preds = %for.cond
  call void @blur(i32 noundef 16, i32 noundef 16, ptr noundef @main.image, ptr noundef @main.blurred)
  %4 = load i32, ptr getelementptr inbounds ([256 x i32], ptr @main.blurred, i64 0, i64 136), align 16
  %call = call i32 (ptr, ...) @printf(ptr noundef @.str, i32 noundef %4)
  ret i32 0
}

declare i32 @printf(ptr noundef, ...) #1

attributes #0 = { noinline nounwind uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = distinct !{!7, !6}
!8 = distinct !{!8, !6}
!9 = distinct !{!9, !6}

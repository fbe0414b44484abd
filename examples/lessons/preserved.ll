; int status = 42;
; puts("hello");
; return status;
@hello = constant [6 x i8] c"hello\00"

define i32 @main() {
entry:
  %status = alloca i32
  store i32 42, ptr %status
  %printed = call i32 @puts(ptr @hello)
  %result = load i32, ptr %status
  ret i32 %result
}

declare i32 @puts(ptr)

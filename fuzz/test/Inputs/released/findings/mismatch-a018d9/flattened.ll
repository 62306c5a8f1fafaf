source_filename = "module"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@g.0 = internal global i16 1, align 2

define i32 @main() {
  %a = load i16, ptr @g.0, align 8
  %status = zext i16 %a to i32
  ret i32 %status
}

; A bit-field is read from two bytes. If their concatenation is narrowed to its 11 bits, LLVM's
; aggressive-instcombine joins the loads into one that is wider than its result.
; RUN: rm-struct-check %s --top=main --hardware --after='function(instcombine,aggressive-instcombine,instcombine)'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@format = private constant [5 x i8] c"%lx\0A\00"
@units = global { [3 x i8], [3 x i8] } { [3 x i8] c"\F1\B7\00", [3 x i8] c"\EB\A7\01" }

define i32 @main() {
  %unit = load i24, ptr getelementptr inbounds (i8, ptr @units, i64 3), align 1
  %high = shl i24 %unit, 13
  %field = ashr i24 %high, 13
  %wide = sext i24 %field to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %wide)
  %again = load volatile i24, ptr getelementptr inbounds (i8, ptr @units, i64 3), align 1
  ret i32 0
}

declare i32 @printf(ptr, ...)

; A scratch block becomes a local of its own size, however large the type that steps through it.
; RUN: rm-struct %s --top=kernel --hardware -S -o - | FileCheck %s
; RUN: rm-struct-check %s --top=kernel --hardware
; CHECK: alloca [24 x i8]
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i8 @kernel(i64 %index) {
  %block = call ptr @calloc(i64 24, i64 1)
  %some = getelementptr [70368744177604 x i8], ptr %block, i64 0, i64 %index
  store i8 5, ptr %some
  %third = getelementptr i8, ptr %block, i64 2
  %value = load i8, ptr %third
  call void @free(ptr %block)
  ret i8 %value
}

define i32 @main() {
  %value = call i8 @kernel(i64 2)
  %status = zext i8 %value to i32
  ret i32 %status
}

declare ptr @calloc(i64, i64)
declare void @free(ptr)

; The report need not list what is reached only from a block without predecessors.
; RUN: rm-struct-check %s --top=kernel --no-run
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Pair = type { i8, i32 }
@other = global %struct.Pair zeroinitializer

define i32 @kernel() {
entry:
  ret i32 0

never:
  %read = call i32 @read()
  ret i32 %read
}

define i32 @read() {
  %value = load i32, ptr getelementptr (%struct.Pair, ptr @other, i64 0, i32 1)
  ret i32 %value
}

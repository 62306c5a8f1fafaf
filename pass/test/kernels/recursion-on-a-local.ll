; The top function calls itself with a local that splits. Its port shows no fields, so it stays whole,
; and must not get the local's.
; RUN: rm-struct %s --top=kernel --port=state=1x16 --hardware --list | FileCheck %s
; RUN: rm-struct-check %s --top=kernel --port=state=1x16 --hardware
; CHECK: function kernel.flat(in i32 depth, inout {{[^,]*}} state[{{[0-9]+}}])
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.State = type { i64, i8, i8, i16, i32 }

define void @kernel(i32 %depth, ptr %state) {
entry:
  %copy = alloca %struct.State, align 16
  %flag = getelementptr i8, ptr %state, i64 8
  store i8 3, ptr %flag, align 8
  %all = load <2 x i64>, ptr %state, align 8
  store <2 x i64> %all, ptr %copy, align 16
  %last = icmp eq i32 %depth, 0
  br i1 %last, label %done, label %deeper

deeper:
  %less = sub i32 %depth, 1
  call void @kernel(i32 %less, ptr %copy)
  br label %done

done:
  ret void
}

define i32 @main() {
  %state = call ptr @calloc(i64 1, i64 16)
  call void @kernel(i32 2, ptr %state)
  %flag = getelementptr i8, ptr %state, i64 8
  %value = load i8, ptr %flag
  %status = zext i8 %value to i32
  ret i32 %status
}

declare ptr @calloc(i64, i64)

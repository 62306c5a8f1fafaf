; A module without structs is left alone: its slots, dead code and linkage too.

; RUN: opt -S %s -o %t.ll
; RUN: opt -S -load-pass-plugin=%plugin -passes='rm-struct<whole-program;strict>' %s | diff %t.ll -
; RUN: rm-struct -S -o - %s 2> %t.err | diff -I '^; ModuleID' %t.ll -
; RUN: FileCheck %s < %t.err
; CHECK: 0 struct variables: 0 split, 0 merged, 0 packed; 0 signatures flattened

@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

define i32 @unused(i64 %whole, ptr %ignored) {
  %low = trunc i64 %whole to i32
  ret i32 %low
}

define i32 @main() {
  %slot = alloca ptr
  store ptr getelementptr (i32, ptr @table, i64 2), ptr %slot
  %at = load ptr, ptr %slot
  %dead = add i32 1, 2
  %value = load i32, ptr %at
  ret i32 %value

never:
  ret i32 0
}

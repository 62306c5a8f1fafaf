; An optimiser cuts the copy of a volatile struct into loads and stores, of its padding too. None of
; them may vanish, or shrink.
; RUN: rm-struct %s -S -o - | FileCheck %s --implicit-check-not=' volatile'
; RUN: rm-struct-check %s --top=copy --prove
; CHECK: load volatile i32, ptr @pair.pad12
; CHECK: store volatile i32 {{.*}}, ptr @pair.pad12
; CHECK: store volatile i32 5, ptr @other.1
; CHECK: store volatile i32 0, ptr @other.pad12
source_filename = "padding"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Pair = type { i64, i32 }

@pair = internal global %struct.Pair zeroinitializer
@other = internal global %struct.Pair zeroinitializer

define void @copy() {
  %padding = load volatile i32, ptr getelementptr (i8, ptr @pair, i64 12)
  store volatile i32 %padding, ptr getelementptr (i8, ptr @pair, i64 12)
  ret void
}

define i32 @main() {
  call void @copy()
  store volatile i64 5, ptr getelementptr (i8, ptr @other, i64 8)
  ret i32 0
}

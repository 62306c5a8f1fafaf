; A load or a store across fields is cut by bit position, for either byte order. Bits that are one
; field's come from that field, and a join is built only where the whole is needed.

; RUN: rm-struct --strict %s -o %t.ll
; RUN: FileCheck %s --check-prefixes=CHECK,LITTLE < %t.ll
; RUN: rm-struct-check %s --flattened=%t.ll
; RUN: opt -data-layout=E -load-pass-plugin=%plugin -passes='rm-struct<whole-program>' -S %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,BIG

%word = type { { i8, i8 }, i16, i32 }

@word = global %word zeroinitializer
@format = private constant [14 x i8] c"%hhx %x %llx\0A\00"

declare i32 @printf(ptr, ...)

; CHECK-LABEL: @set(
; LITTLE-NEXT:   store i8 8, ptr @word.0.0
; LITTLE-NEXT:   store i8 7, ptr @word.0.1
; LITTLE-NEXT:   store i16 1286, ptr @word.1
; LITTLE-NEXT:   store i32 -2130574588, ptr @word.2
; BIG-NEXT:      store i8 -127, ptr @word.0.0
; BIG-NEXT:      store i8 2, ptr @word.0.1
; BIG-NEXT:      store i16 772, ptr @word.1
; BIG-NEXT:      store i32 84281096, ptr @word.2
define void @set() {
  store i64 u0x8102030405060708, ptr @word
  ret void
}

; CHECK-LABEL: @second_byte(
; LITTLE-NEXT:   [[FIELD:%.+]] = load i8, ptr @word.0.1
; LITTLE-NEXT:   ret i8 [[FIELD]]
; BIG:           load i32, ptr @word.2
define i8 @second_byte() {
  %all = load i64, ptr @word
  %shifted = lshr i64 %all, 8
  %byte = trunc i64 %shifted to i8
  ret i8 %byte
}

; CHECK-LABEL: @masked(
; LITTLE-NEXT:   [[FIELD:%.+]] = load i16, ptr @word.1
; LITTLE-NEXT:   [[WIDE:%.+]] = zext i16 [[FIELD]] to i32
; LITTLE-NEXT:   ret i32 [[WIDE]]
define i32 @masked() {
  %all = load i64, ptr @word
  %raised = shl i64 %all, 8
  %lowered = ashr i64 %raised, 24
  %bits = and i64 %lowered, 65535
  %low = trunc i64 %bits to i32
  ret i32 %low
}

; CHECK-LABEL: @whole(
; CHECK-DAG:     load i8, ptr @word.0.0
; CHECK-DAG:     load i8, ptr @word.0.1
; CHECK-DAG:     load i16, ptr @word.1
; CHECK-DAG:     load i32, ptr @word.2
; CHECK:         or {{.*}}i64
define i64 @whole() {
  %all = load i64, ptr @word
  %flipped = xor i64 %all, 255
  ret i64 %flipped
}

define i32 @main() {
  call void @set()
  %byte = call i8 @second_byte()
  %masked = call i32 @masked()
  %whole = call i64 @whole()
  call i32 (ptr, ...) @printf(ptr @format, i8 %byte, i32 %masked, i64 %whole)
  ret i32 0
}

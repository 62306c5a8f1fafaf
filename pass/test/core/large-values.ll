; A whole large struct is loaded and stored as a value. Its array is copied as a block.
; RUN: rm-struct %s --strict -S -o - | FileCheck %s
; RUN: rm-struct-check %s

%block = type { i32, [100 x i8] }
@a = global %block { i32 7, [100 x i8] zeroinitializer }
@b = global %block zeroinitializer
@c = global %block zeroinitializer

; CHECK-LABEL: define i32 @main(
; CHECK: call void @llvm.memmove{{.*}} @b.1, {{.*}} @a.1, i64 100
; CHECK: call void @llvm.memcpy{{.*}} %old.1, {{.*}} @b.1, i64 100
; CHECK: call void @llvm.memset{{.*}} @b.1, i8 0, i64 100
define i32 @main() {
  %copied = load %block, ptr @a
  store %block %copied, ptr @b
  %old = load %block, ptr @b
  store %block zeroinitializer, ptr @b
  store %block %old, ptr @c
  %first = extractvalue %block %old, 0
  %second = load i32, ptr @c
  %third = load i32, ptr @b
  %sum = add i32 %first, %second
  %all = add i32 %sum, %third
  ret i32 %all
}

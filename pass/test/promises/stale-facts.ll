; A pointer that now leads into a piece keeps only the facts that are known to hold, and an inline
; function that becomes internal leaves no half of its comdat behind.
;
; RUN: rm-struct %s -S -o - | FileCheck %s --implicit-check-not=comdat
; RUN: rm-struct-check %s

%S = type { i8, i32, i64 }
$bump = comdat any
@s = internal global %S { i8 1, i32 2, i64 3 }, align 16
; CHECK: @calls = internal global i32 0
@calls = internal global i32 0, comdat($bump)
@text = private constant [5 x i8] c"%hhn\00"

declare i32 @printf(ptr, ...)

; CHECK: define internal i32 @bump(ptr noalias noundef nonnull %p)
; CHECK: load i32, ptr %p, align 4, !noundef !{{[0-9]+}}{{$}}
define linkonce_odr i32 @bump(ptr noalias noundef nonnull align 4 dereferenceable(12) %p) comdat {
  %old = load i32, ptr %p, !noundef !0, !invariant.group !0
  store i32 1, ptr @calls
  ret i32 %old
}

; CHECK: call i32 @bump(ptr noundef @s.1)
; CHECK: @printf(ptr @text, ptr nonnull @s.0)
define i32 @main() {
  %two = call i32 @bump(ptr noundef dereferenceable(12) getelementptr (i8, ptr @s, i64 4))
  call i32 (ptr, ...) @printf(ptr @text, ptr nonnull align 16 dereferenceable(16) @s)
  %wrong = sub i32 %two, 2
  ret i32 %wrong
}

!0 = !{}

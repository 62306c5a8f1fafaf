; Both members are taken for one array of integers, but a pointer that is wider than its index
; cannot be written as one.
target datalayout = "E-p:64:64:64:32"

@target = external global i8
@holder = global { i32, <{ [1 x i256], { half, ptr, i64, i32, i16 } }> } { i32 1, <{ [1 x i256], { half, ptr, i64, i32, i16 } }> <{ [1 x i256] [i256 6], { half, ptr, i64, i32, i16 } { half 0xH4200, ptr @target, i64 0, i32 0, i16 0 } }> }

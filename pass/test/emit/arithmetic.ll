; What IR allows and C does not: the oracle compiles the source with UBSan's checks.
;
; RUN: for dialect in c vitis; do \
; RUN:   rm-struct-check %s --top=kernel --emit=$dialect --link=before | grep ^match || exit; \
; RUN: done
; RUN: rm-struct %s --top=kernel --emit=c -o - | FileCheck %s
; CHECK: #pragma STDC FP_CONTRACT OFF

; C would promote both factors to `int`.
define internal i64 @promoted(i64 %x, i64 %y) noinline {
  %a = trunc i64 %x to i16
  %b = trunc i64 %y to i16
  %product = mul i16 %a, %b
  %quotient = sdiv i16 %product, 3
  %wide = zext i16 %quotient to i64
  ret i64 %wide
}

; Each operation gives poison for some inputs, which is then not chosen.
define internal i64 @speculated(i64 %x, i64 %y) noinline {
  %sum = add nsw i64 %x, %y
  %shifted = shl i64 %x, %y
  %real = sitofp i64 %y to double
  %byte = fptosi double %real to i8
  %wide = sext i8 %byte to i64
  %some = xor i64 %sum, %shifted
  %all = xor i64 %some, %wide
  %small = icmp ult i64 %y, 1
  %chosen = select i1 %small, i64 %all, i64 %x
  ret i64 %chosen
}

define internal i64 @widths(i64 %x, i64 %y) noinline {
  %a = trunc i64 %x to i12
  %b = trunc i64 %y to i12
  %difference = sub i12 %a, %b
  %half = ashr i12 %difference, 1
  %least = call i12 @llvm.umin.i12(i12 %half, i12 %b)
  %left = sext i12 %least to i96
  %right = sext i64 %x to i96
  %product = mul i96 %left, %right
  %mixed = xor i96 %product, 19807040628566084398385987583
  %rest = srem i96 %mixed, 1000000007
  %result = trunc i96 %rest to i64
  ret i64 %result
}

define internal i64 @intrinsics(i64 %x, i64 %y) noinline {
  %rotated = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 %y)
  %zeros = call i64 @llvm.ctlz.i64(i64 %y, i1 false)
  %magnitude = call i64 @llvm.abs.i64(i64 %rotated, i1 false)
  %swapped = call i64 @llvm.bswap.i64(i64 %magnitude)
  %capped = call i64 @llvm.sadd.sat.i64(i64 %swapped, i64 %x)
  %result = xor i64 %capped, %zeros
  ret i64 %result
}

; What the vendors' integers do for a cast and for `>`.
; CHECK-LABEL: kernel_idioms(
; CHECK-NOT:     <<
; CHECK:         (_BitInt(9))x
; CHECK-SAME:    > (int64_t)y
define internal i64 @idioms(i64 %x, i64 %y) noinline {
  %up = shl i64 %x, 55
  %cut = ashr i64 %up, 55
  %less = icmp slt i64 %cut, %y
  %other = icmp ne i64 %cut, %y
  %greater = select i1 %less, i1 false, i1 %other
  %result = zext i1 %greater to i64
  ret i64 %result
}

; Any pattern of bits, so NaN too.
define internal i64 @floats(i64 %x, i64 %y) noinline {
  %a = bitcast i64 %x to double
  %b = sitofp i64 %y to double
  %product = fmul double %a, 0.1
  %sum = fadd double %product, %b
  %unordered = fcmp ueq double %sum, %b
  %bits = bitcast double %sum to i64
  %result = select i1 %unordered, i64 7, i64 %bits
  ret i64 %result
}

define i64 @kernel(i64 %x, i64 %y) {
  %a = call i64 @promoted(i64 %x, i64 %y)
  %b = call i64 @speculated(i64 %x, i64 %y)
  %c = call i64 @widths(i64 %x, i64 %y)
  %d = call i64 @intrinsics(i64 %x, i64 %y)
  %e = call i64 @floats(i64 %x, i64 %y)
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %abcd = add i64 %abc, %d
  %f = call i64 @idioms(i64 %x, i64 %y)
  %ef = add i64 %e, %f
  %all = add i64 %abcd, %ef
  ret i64 %all
}

@inputs = constant [6 x i64] [i64 0, i64 -1, i64 77, i64 9223372036854775807,
                              i64 -9223372036854775808, i64 4614256656552045848]
@format = constant [6 x i8] c"%llx\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = udiv i64 %i, 6
  %column = urem i64 %i, 6
  %first = getelementptr i64, ptr @inputs, i64 %row
  %second = getelementptr i64, ptr @inputs, i64 %column
  %x = load i64, ptr %first
  %y = load i64, ptr %second
  %result = call i64 @kernel(i64 %x, i64 %y)
  call i32 (ptr, ...) @printf(ptr @format, i64 %result)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 36
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

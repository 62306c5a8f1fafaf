; The verdicts on a pipeline, and the two checking passes.

; DEFINE: %{check} = rm-struct-check %s --load-pass-plugin=%faults

; RUN: exits 0 %{check} --passes='rm-struct<whole-program>,default<O2>,check-alignment'
; RUN: exits 0 %{check} --load-pass-plugin=%plugin

; RUN: exits 1 %{check} --passes='plant<crash>' | FileCheck %s --check-prefix=CRASH
; CRASH:      pass-crash: the pipeline crashes
; CRASH-NEXT: #0 crashOnMemset

; RUN: exits 1 %{check} --passes='plant<hang>' --timeout=0.5 | FileCheck %s --check-prefix=HANG
; HANG: pass-timeout: the pipeline runs out of time

; RUN: exits 1 %{check} --passes='plant<use-before-definition>' | FileCheck %s --check-prefix=INVALID
; RUN: printf 'define i32 @main() {\n %%%%v = add i32 %%%%v, 1\n ret i32 0\n}' > %t.ll
; RUN: exits 1 rm-struct-check %s --flattened=%t.ll | FileCheck %s --check-prefix=INVALID
; INVALID: invalid-ir: {{.*(does not dominate|Only PHI nodes)}}

; RUN: exits 1 %{check} --passes='plant<struct-left>' | FileCheck %s --check-prefix=LEFT
; RUN: exits 1 %{check} --passes='plant<struct-left>' --no-run | FileCheck %s --check-prefix=LEFT
; LEFT: structs-left: places that still hold a struct: 1

; The processor forgives a wrong alignment; the oracle does not.
; RUN: exits 0 %{check} --passes='plant<stale-alignment>' --checks=behaviour
; RUN: exits 1 %{check} --passes='plant<stale-alignment>' | FileCheck %s --check-prefix=CLAIM
; CLAIM: mismatch: a read in function 'main' states an alignment of 8 that it lacks
; RUN: exits 1 %{check} --passes='plant<stale-alignment>,check-alignment' \
; RUN:   | FileCheck %s --check-prefix=ALIGNMENT
; ALIGNMENT: flattened: crashes (Aborted)

; RUN: exits 0 %{check} --no-run --passes='unchanged-by(function(dce))'
; RUN: exits 1 %{check} --no-run --passes='unchanged-by(plant<lost-store>)' \
; RUN:   | FileCheck %s --check-prefix=CHANGED
; CHANGED: pass-crash: the pipeline fails: {{.*}} changed the module

@pixel.x = global i16 0, align 2
@pixel.y = global i8 7

define i32 @main() {
  call void @llvm.memset.p0.i64(ptr @pixel.y, i8 1, i64 1, i1 false)
  store i16 5, ptr @pixel.x
  %x = load i16, ptr @pixel.x
  %y = load i8, ptr @pixel.y
  %wide = zext i8 %y to i16
  %sum = add i16 %x, %wide
  %status = zext i16 %sum to i32
  ret i32 %status
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

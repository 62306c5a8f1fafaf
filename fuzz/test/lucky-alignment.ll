; A pointer into a packed struct claims an alignment that only a lucky address gives it. The pass
; brings the claim to light, but the fault is the program's, so it is no finding.

; RUN: exits 1 rm-struct-check %s --passes='rm-struct<whole-program>,check-alignment' | FileCheck %s
; RUN: exits 1 rm-struct-check %s --passes='misalign,check-alignment' | FileCheck %s
; RUN: exits 1 rm-struct-check %s --passes='misalign,check-alignment' -- local | FileCheck %s
; CHECK: flattened: crashes (Aborted)

; RUN: rm -rf %t && exits 0 rm-struct-campaign reduce %s --out=%t
; RUN: rm -rf %t && exits 0 rm-struct-campaign reduce %s --out=%t -- local

%struct.packed = type <{ i16 }>

@global = global %struct.packed <{ i16 1 }>, align 1

define i32 @main(i32 %count, ptr %arguments) {
  %local = alloca %struct.packed, align 1
  %slot = alloca ptr
  %plain = icmp eq i32 %count, 1
  br i1 %plain, label %to_global, label %to_local

to_global:
  store ptr @global, ptr %slot
  %first = load ptr, ptr %slot
  store i16 0, ptr %first, align 2
  ret i32 0

to_local:
  store ptr %local, ptr %slot
  %second = load ptr, ptr %slot
  store i16 0, ptr %second, align 2
  ret i32 0
}

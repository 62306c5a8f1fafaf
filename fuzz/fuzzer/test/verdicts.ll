; Each kind of fault stops the fuzzer, and a marked module is never executed.

; DEFINE: %{fuzz} = rm-struct-fuzzer --load-pass-plugin=%faults

; RUN: rm-struct-fuzzer %s 2>&1 | grep '1 executed and compared'
; RUN: exits 1 %{fuzz} --passes='plant<lost-store>' %s 2>&1 | grep '^mismatch'
; RUN: exits 1 %{fuzz} --passes='plant<struct-left>' %s 2>&1 | grep '^structs-left'
; RUN: exits 1 %{fuzz} --passes='plant<use-before-definition>' %s 2>&1 | grep '^invalid-ir'
; RUN: exits 1 %{fuzz} --passes='unchanged-by(plant<lost-store>)' %s 2>&1 | grep 'changed the module'
; RUN: exits 1 %{fuzz} --passes='plant<hang>' -timeout=1 %s 2>&1 | grep 'libFuzzer: timeout'

; RUN: (cat %s; echo '!rmstruct.never_run = !{}') >%t.ll
; RUN: %{fuzz} --passes='plant<lost-store>' %t.ll 2>&1 | grep '0 executed and compared'

@pair.half = internal global i16 0

define i32 @main() {
  store i16 257, ptr @pair.half
  %half = load i16, ptr @pair.half
  %byte = load i8, ptr @pair.half
  %status = zext i8 %byte to i32
  ret i32 %status
}

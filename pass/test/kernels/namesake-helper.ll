; Once only the kernel is left, a helper with the same source name does not become the top function.
; RUN: rm-struct %s --top=kernel --hardware --kernel-only -o %t.ll
; RUN: exits 2 rm-struct %t.ll --top=kernel --hardware --kernel-only -o %t 2>&1 | FileCheck %s
; CHECK: --top=kernel is flattened already: only 'kernel.flat' is left of it
define i32 @kernel({ i32, i32 } %pair) {
  %first = extractvalue { i32, i32 } %pair, 0
  %result = call i32 @kernel.1(i32 %first)
  ret i32 %result
}

define internal i32 @kernel.1(i32 %value) {
  ret i32 %value
}

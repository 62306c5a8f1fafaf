; A crash inside LLVM is told by LLVM's frames, by offset if they have no name.

; RUN: rm -rf %t && mkdir %t && cd %t
; LLVM 22.1's scalarizer crashes on this. A release that has the fix leaves nothing to find.
; RUN: if opt -passes=scalarizer -disable-output %s; then exit 0; fi
; RUN: exits 1 rm-struct-campaign reduce %s --any-pass --passes=scalarizer --reduce-time=0 --out=c \
; RUN:   | FileCheck %s --implicit-check-not=rmstruct
; CHECK: llvm::ScalarizerPass::run
; CHECK: pass-crash: {{libLLVM.*\+0x[0-9A-F]+}}; 1 program
; RUN: not grep rm-struct c/findings/*/repro.sh && exits 1 c/findings/*/repro.sh
; RUN: c/findings/*/repro.sh --passes=verify

define i1 @autogen_SD1() {
BB:
  %E23 = extractelement <4 x i1> zeroinitializer, i32 394359
  ret i1 %E23
}

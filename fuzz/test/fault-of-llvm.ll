; LLVM 22.1's ipsccp takes %first for a constant here. It is named as the culprit
; in a pipeline of its own, and where only the oracle's -O2 of the output meets it.
; REQUIRES: llvm-22

; RUN: rm -rf %t && mkdir %t && cd %t
; A release of LLVM that has the fix leaves nothing to find.
; RUN: if opt -passes=ipsccp %s | exits 5 lli; then exit 0; fi

; RUN: exits 1 rm-struct-campaign reduce %s --any-pass --passes='default<O2>' --reduce-time=0 \
; RUN:   --out=any | grep 'culprit ipsccp in ipsccp$'
; RUN: exits 1 any/findings/*/repro.sh
; RUN: exits 1 rm-struct-campaign reduce %S/Inputs/handed-on.c --reduce-time=0 --out=after \
; RUN:   | grep "culprit ipsccp (LLVM's own) in rm-struct<whole-program>,.*ipsccp$"
; RUN: for found in any after; do not grep rm-struct $found/findings/*/repro.sh && \
; RUN:   exits 1 $found/findings/*/repro.sh && grep '^opt .*ipsccp' $found/findings/*/report.md || exit; done

@depth = global i32 2
@sum = global i32 0
@start = global { i8, i32 } { i8 1, i32 0 }
@next = global { i8, i32 } { i8 3, i32 0 }

define internal { i32, i32 } @walk(i32 %depth, ptr %first, ptr %second) {
entry:
  %more = icmp ugt i32 %depth, 0
  br i1 %more, label %deeper, label %done

deeper:
  %less = sub i32 %depth, 1
  %inner = call { i32, i32 } @walk(i32 %less, ptr %second, ptr @next)
  br label %done

done:
  %byte = load i8, ptr %first
  %value = zext i8 %byte to i32
  %old = load i32, ptr @sum
  %new = add i32 %old, %value
  store i32 %new, ptr @sum
  ret { i32, i32 } zeroinitializer
}

define i32 @main() {
  %depth = load volatile i32, ptr @depth
  %outer = call { i32, i32 } @walk(i32 %depth, ptr @start, ptr @start)
  %sum = load i32, ptr @sum
  ret i32 %sum
}

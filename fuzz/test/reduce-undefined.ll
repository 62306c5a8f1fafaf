; Another reducer has deleted the start of each counter, so the time that a run takes is a matter of
; luck. The fault does not depend on them, and is reduced as that of a sound program.

; RUN: rm -rf %t && exits 1 rm-struct-campaign reduce %s --out=%t --load-pass-plugin=%faults \
; RUN:   --any-pass --passes='plant<lost-store>' | FileCheck %s
; CHECK: mismatch with a pass that removes store; 1 program; {{1?[0-9]}} lines{{$}}
; RUN: not grep 'undefined behaviour' %t/findings/*/report.md
; RUN: not grep 'br i1' %t/findings/*/reduced.ll
; RUN: exits 1 %t/findings/*/repro.sh

@pair.low = global i16 0

define i32 @main() {
entry:
  %count = alloca i32
  br label %test

test:
  %now = load i32, ptr %count
  %next = add i32 %now, 1
  store i32 %next, ptr %count
  %byte = and i32 %now, 255
  %again = icmp ne i32 %byte, 3
  br i1 %again, label %test, label %done

done:
  store i16 7, ptr @pair.low
  %low = load i16, ptr @pair.low
  %status = zext i16 %low to i32
  ret i32 %status
}

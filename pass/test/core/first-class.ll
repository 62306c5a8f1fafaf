; Struct values in loads, stores, selects, arguments and results become scalars. The tuples that
; LLVM dictates stay, and the report counts them.

; RUN: rm-struct --strict %s -o %t.ll --report=%t.json
; RUN: FileCheck %s --implicit-check-not=%pair --implicit-check-not=insertvalue < %t.ll
; RUN: FileCheck %s --check-prefix=REPORT < %t.json
; RUN: rm-struct-check %s --flattened=%t.ll
; REPORT: "exempt": {{[1-9]}}

%pair = type { i32, i8 }

@kept = global %pair { i32 40, i8 2 }

; CHECK: define internal void @swap(i32 %in.0, i8 %in.1, ptr %result.0, ptr %result.1)
define %pair @swap(%pair %in) {
  %wide = extractvalue %pair %in, 0
  %narrow = extractvalue %pair %in, 1
  %widened = zext i8 %narrow to i32
  %narrowed = trunc i32 %wide to i8
  %half = insertvalue %pair poison, i32 %widened, 0
  %out = insertvalue %pair %half, i8 %narrowed, 1
  ret %pair %out
}

; CHECK: define i32 @main(
; CHECK:   load i32, ptr @kept.0
; CHECK:   load i8, ptr @kept.1
; CHECK:   call void @swap(
; CHECK:   call { i32, i1 } @llvm.sadd.with.overflow.i32(
define i32 @main(i32 %argc) {
  %old = load %pair, ptr @kept
  %swapped = call %pair @swap(%pair %old)
  %alone = icmp eq i32 %argc, 1
  %chosen = select i1 %alone, %pair %swapped, %pair zeroinitializer
  store %pair %chosen, ptr @kept
  %first = load i32, ptr @kept
  %sum = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %first, i32 5)
  %status = extractvalue { i32, i1 } %sum, 0
  ret i32 %status
}

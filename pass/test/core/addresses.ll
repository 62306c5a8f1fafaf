; However an address is spelled, it leads to the same element of the same piece. Without debug
; info, fields are named by number.

; RUN: rm-struct --strict %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: rm-struct-check %s --flattened=%t.ll

%pair = type { i16, i16 }
%cell = type { i32, %pair }

; CHECK: @cells.0 = internal global [3 x i32] [i32 1, i32 4, i32 7]
; CHECK: @cells.1.0 = internal global [3 x i16] [i16 2, i16 5, i16 8]
; CHECK: @cells.1.1 = internal global [3 x i16] [i16 3, i16 6, i16 9]
@cells = global [3 x %cell] [%cell { i32 1, %pair { i16 2, i16 3 } },
                             %cell { i32 4, %pair { i16 5, i16 6 } },
                             %cell { i32 7, %pair { i16 8, i16 9 } }]
@format = private constant [16 x i8] c"%d %hd %hd %hd\0A\00"

declare i32 @printf(ptr, ...)

; CHECK-LABEL: define i32 @main(
define i32 @main(i32 %argc) {
  %i = sext i32 %argc to i64

  ; CHECK: %bare = load i32, ptr @cells.0
  %bare = load i32, ptr @cells

  ; CHECK:      [[AT:%.+]] = getelementptr [3 x i16], ptr @cells.1.0, i64 0, i64 %i
  ; CHECK-NEXT: %chained = load i16, ptr [[AT]]
  %cell = getelementptr inbounds [3 x %cell], ptr @cells, i64 0, i64 %i
  %pair = getelementptr inbounds %cell, ptr %cell, i64 0, i32 1
  %first = getelementptr inbounds %pair, ptr %pair, i64 0, i32 0
  %chained = load i16, ptr %first

  ; CHECK: %constant = load i16, ptr getelementptr {{.*}}ptr @cells.1.1,
  %constant = load i16, ptr getelementptr (%cell, ptr @cells, i64 2, i32 1, i32 1)

  ; The last field of the element before.
  ; CHECK:      [[AT:%.+]] = getelementptr [3 x i16], ptr @cells.1.1, i64 0, i64 %
  ; CHECK-NEXT: %folded = load i16, ptr [[AT]]
  %before = getelementptr i8, ptr %cell, i64 -2
  %folded = load i16, ptr %before

  call i32 (ptr, ...) @printf(ptr @format, i32 %bare, i16 %chained, i16 %constant, i16 %folded)
  ret i32 0
}

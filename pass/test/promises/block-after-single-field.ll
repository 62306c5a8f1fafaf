; A block that begins with structs of one field and goes on with pairs is not split by renaming it.
; RUN: exits 1 rm-struct %s --strict --list 2>&1 | FileCheck %s
; RUN: sed 's/{ i64 }/{ ptr }/; s/i64 7/ptr null/' %s > %t.ll
; RUN: exits 1 rm-struct %t.ll --strict --list 2>&1 | FileCheck %s
; CHECK: 'heap' in 'main' is packed: {{.*}} [irregular-allocation]

%struct.Pair = type { i32, i32, i64 }
%struct.Word = type { i64 }

declare ptr @malloc(i64) allocsize(0)

define i32 @main(i32 %count) {
  %i = zext i32 %count to i64
  %block = call ptr @malloc(i64 184)
  %word = getelementptr %struct.Word, ptr %block, i64 %i
  %pairs = getelementptr i8, ptr %block, i64 56
  %pair = getelementptr %struct.Pair, ptr %pairs, i64 %i
  store i64 7, ptr %word
  store i32 0, ptr %pair
  %zero = load i32, ptr %pair
  ret i32 %zero
}

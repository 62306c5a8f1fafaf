; The store shows the fields in three bytes of a word. The other five are no padding for that.
; RUN: rm-struct-check %s --top=kernel --link=before
%Row = type { [2 x i32], [3 x i8], i32 }
@kept = internal global %Row zeroinitializer

define { i64, i64 } @kernel(i64 %row.coerce0, i64 %row.coerce1) {
  %bytes = trunc i64 %row.coerce1 to i24
  store i24 %bytes, ptr getelementptr inbounds (i8, ptr @kept, i64 8)
  %result = insertvalue { i64, i64 } zeroinitializer, i64 %row.coerce1, 1
  ret { i64, i64 } %result
}

define i32 @main() {
  %result = call { i64, i64 } @kernel(i64 0, i64 u0x700000000)
  %word = extractvalue { i64, i64 } %result, 1
  %high = lshr i64 %word, 32
  %last = trunc i64 %high to i32
  ret i32 %last
}
